package org.apache.spark.sql.execution.bucketing.stock.fixes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedRleValuesReader;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Gives Spark's reader of run-length encoded values pages that claim eight values. A run begins
 * with twice its length, plus one if it is bit-packed in groups of eight.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CorruptRunsTest {
  private static final int VALUES = 8;

  /** The first byte is the width of the ids. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                | ends before the page's last value
          03 08 05          | ends before the page's last value
          03 08 05 08       | ends within a run
          03 80             | ends within a run
          21 10 05          | claim to have 33 bits
          03 03 ff ff       | would take 3 bytes, and the page has 2 left
          03 ff ff ff 7f 00 | would take 402653181 bytes
          """)
  void corruptDictionaryIdsAreRefused(String page, String message) {
    assertThatThrownBy(() -> readIds(page))
        .isInstanceOf(ParquetDecodingException.class)
        .hasMessageContaining(message);
  }

  /** The first four bytes are the length of the runs. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          02 00             | the length of the runs would take 4 bytes
          ff ff ff ff 10 01 | would take -1 bytes
          03 00 00 00 10 01 | would take 3 bytes, and the page has 2 left
          02 00 00 00 08 01 | ends before the page's last value
          """)
  void corruptBooleansAreRefused(String page, String message) {
    assertThatThrownBy(
            () ->
                open(new VectorizedRleValuesReader(1), page)
                    .readBooleans(VALUES, new OnHeapColumnVector(VALUES, DataTypes.BooleanType), 0))
        .isInstanceOf(ParquetDecodingException.class)
        .hasMessageContaining(message);
  }

  @Test
  void skippingPastTheLastRunIsRefused() {
    assertThatThrownBy(() -> open(new VectorizedRleValuesReader(), "03 08 05").skipIntegers(VALUES))
        .isInstanceOf(ParquetDecodingException.class);
  }

  @Test
  void runsOfNoValuesArePassedOver() throws IOException {
    VectorizedRleValuesReader reader = open(new VectorizedRleValuesReader(), "03 00 07 01 10 05");
    assertThat(reader.readInteger()).isEqualTo(5);
  }

  @Test
  void wholePagesAreRead() throws IOException {
    assertThat(readIds("03 08 05 08 02")).containsExactly(5, 5, 5, 5, 2, 2, 2, 2);
    assertThat(readIds("03 03 88 c6 fa")).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    assertThat(readIds("00")).containsOnly(0);
  }

  private static int[] readIds(String page) throws IOException {
    OnHeapColumnVector ids = new OnHeapColumnVector(VALUES, DataTypes.IntegerType);
    open(new VectorizedRleValuesReader(), page).readIntegers(VALUES, ids, 0);
    return ids.getInts(0, VALUES);
  }

  private static VectorizedRleValuesReader open(VectorizedRleValuesReader reader, String page)
      throws IOException {
    byte[] bytes = HexFormat.ofDelimiter(" ").parseHex(page);
    reader.initFromPage(VALUES, ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes)));
    return reader;
  }
}
