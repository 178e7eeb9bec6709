package org.apache.spark.sql.execution.bucketing.exec.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.bucketing.testing.Outcome;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Merges of files in which a few values are nearly all the bytes. The planner is told of so little
 * memory that a task's readers get about 20 MB. That leaves room for few open or spilled files, so
 * the rest is merged in several passes.
 */
class LongValuesTest {
  private static final Warehouse DB = new Warehouse();
  private static final String MEMORY_FRACTION = "spark.memory.fraction";

  /** The column {@code coded} has two values, and gets a dictionary in Parquet. */
  @BeforeAll
  static void create() {
    DB.run("SET parquet.dictionary.page.size = 8000000");
    DB.run("SET parquet.page.size = 8000000");
    DB.run("SET spark.sql.parquet.compression.codec = zstd");
    DB.spark.conf().set("parquet.enable.dictionary#s", false);
    String value = "concat(id, repeat('x', if(id div 6 IN (13, 18), 2000000, 1)))";
    for (String format : List.of("parquet", "orc")) {
      DB.both(
          """
          CREATE TABLE in_%s USING %1$s PARTITIONED BY (d) CLUSTERED BY (k) SORTED BY (k) INTO 1 BUCKETS AS
          SELECT id div 4 AS k, s, array(struct(map(1, s) AS m)) AS nested,
            repeat('y', length(s) div 100 * 100) AS coded, id %% 6 AS d
          FROM (SELECT id, %s AS s FROM range(120))"""
              .formatted(format, value));
    }
    DB.both(
        "CREATE TABLE keys USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 1 BUCKETS AS SELECT id AS k FROM range(30)");
    DB.spark.sparkContext().conf().set(MEMORY_FRACTION, "0.05");
  }

  @AfterAll
  static void restoreMemory() {
    DB.spark.sparkContext().conf().remove(MEMORY_FRACTION);
  }

  @ParameterizedTest
  @CsvSource({
    "in_parquet, s",
    "in_parquet, nested[0].m[1]",
    "in_parquet, coded",
    "in_orc, s",
    "in_orc, nested[0].m[1]"
  })
  void everyRowOfABatchIsMeasured(String table, String value) {
    assertSpills(table, value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // The long values then come when the merge is well under way.
        "spark.sql.parquet.columnarReaderBatchSize=7",
        "spark.sql.codegen.wholeStage=false",
        "spark.sql.parquet.enableVectorizedReader=false"
      })
  void theOrderHoldsWheneverMemoryRunsOut(String setting) {
    DB.with(
        setting.split("=")[0],
        setting.split("=")[1],
        () -> assertSpills("in_parquet", "concat(s, coded)"));
  }

  @Test
  void theBranchesOfAUnionShareTheMemory() {
    assertSpills(
        IntStream.range(0, 5)
            .mapToObj(day -> "SELECT k, s FROM in_parquet WHERE d = " + day)
            .collect(joining(" UNION ALL ", "(", ")")),
        "s");
  }

  private static void assertSpills(String table, String value) {
    Outcome join =
        DB.query("SELECT k, hash(" + value + ") FROM " + table + " a JOIN keys b USING (k)");
    assertThat(join.inPlace().spilledBytes()).as(join.plan()).isPositive();
  }
}
