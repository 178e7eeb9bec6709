package org.apache.spark.sql.execution.bucketing.exec.slice;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sample from which a write takes the bounds of its slices. */
class RowSampleTest {
  private static final int ROWS = 20_000;

  @ParameterizedTest
  @CsvSource({"8, 1000", "5000, 199"})
  void keepsToBothBoundsAndCoversAllRows(int valueBytes, int expectedRows) {
    RowSample sample = RowSample.of(rows(valueBytes), 1000, 1_000_000, 1);

    assertThat(sample.rows()).hasSize(expectedRows);
    assertThat(sample.weight()).isEqualTo((double) ROWS / expectedRows);
    assertThat(
            sample.rows().stream().collect(groupingBy(row -> row.getInt(0) * 4 / ROWS, counting())))
        .hasSize(4)
        .allSatisfy((quarter, rows) -> assertThat(rows).isGreaterThan(expectedRows / 6));
  }

  @Test
  void passesOverRowsThatAreLargerThanTheWholeSample() {
    assertThat(RowSample.of(rows(5000), 1000, 4000, 1).rows()).isEmpty();
  }

  private static Iterator<UnsafeRow> rows(int valueBytes) {
    UnsafeProjection toUnsafe = UnsafeProjection.create(StructType.fromDDL("id INT, value BINARY"));
    byte[] value = new byte[valueBytes];
    return IntStream.range(0, ROWS)
        .mapToObj(id -> toUnsafe.apply(new GenericInternalRow(new Object[] {id, value})))
        .iterator();
  }
}
