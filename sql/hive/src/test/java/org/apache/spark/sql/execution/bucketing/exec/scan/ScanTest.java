package org.apache.spark.sql.execution.bucketing.exec.scan;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.execution.bucketing.testing.Outcome;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pruning, and the features of stock's scan that ours must keep. */
class ScanTest {
  private static final Warehouse DB = new Warehouse();

  @BeforeAll
  static void create() {
    DB.spark.conf().set("spark.sql.parquet.filterPushdown", false);
    DB.create("one", 8, "STORED AS PARQUET", "true");
    DB.create("text", 8, "STORED AS TEXTFILE", "true");
    DB.both(
        "CREATE TABLE two USING parquet CLUSTERED BY (s, loc) INTO 16 BUCKETS AS SELECT * FROM src");
    DB.both(
        "CREATE TABLE daily (k BIGINT, nested STRUCT<a: ARRAY<BIGINT>, s: STRING>) PARTITIONED BY (d INT) CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS PARQUET");
    DB.both(
        "INSERT INTO daily SELECT k, if(v % 7 = 0, NULL, struct(array(v, k), s)), v % 5 FROM src");
    DB.both(
        "CREATE TABLE days STORED AS PARQUET AS SELECT int(id) AS d, id * 2 AS twice FROM range(5)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "one | k = 5 | 1 out of 8",
        "one | K IS NULL OR 9 <=> k | 2 out of 8",
        "one | k IN (1, 9, 17, 25, 33, 41, 49, 57, 65, 73, 81, 89, NULL) AND v > 0 | 2 out of 8",
        "text | k IN (3, 4) | 2 out of 8",
        "two | s = 'é7' AND loc = 1 | 1 out of 16"
      })
  void prunesBuckets(String table, String filter, String selected) {
    Outcome outcome =
        DB.query("SELECT * FROM " + table + " WHERE " + filter)
            .shows("SelectedBuckets: " + selected);
    assertThat(outcome.readRows()).isLessThan(600);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "one WHERE k = 5 OR v = 6",
        "one WHERE k <> 5",
        "two WHERE s = 'é7'",
        "one WHERE k = v - 50"
      })
  void readsAllBucketsForOtherFilters(String from) {
    assertThat(DB.query("SELECT * FROM " + from).readRows()).isEqualTo(2000);
  }

  @Test
  void mergesPartitionsWithNestedAndMetadataColumns() {
    DB.query("SELECT * FROM daily a JOIN one b ON a.k = b.k WHERE d > 0")
        .inPlace()
        .shows("merged from up to 4 files");
    DB.both(
        "CREATE TABLE marked USING orc PARTITIONED BY (d) CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS AS TABLE daily");
    DB.query(
            "SELECT * FROM (SELECT k, nested.s, regexp_extract(_metadata.file_path, 'd=.', 0) FROM marked) a JOIN marked b USING (k)")
        .inPlace();
  }

  @ParameterizedTest
  @ValueSource(strings = {"k", "k, v"})
  void mergesStringsThatBeginAlike(String order) {
    String table = "strings" + order.length();
    DB.both(
        """
        CREATE TABLE %s PARTITIONED BY (loc) CLUSTERED BY (k) SORTED BY (%s) INTO 1 BUCKETS STORED AS ORC AS
        SELECT if(k IS NULL, NULL, concat(repeat('a', v %% 19), elt(int(v %% 5) + 1, '', '\\0', 'é', 'b', 'b\\0'))) AS k,
          hash(v) AS v, loc FROM src"""
            .formatted(table, order));
    DB.query("SELECT k, count(*) FROM " + table + " GROUP BY k")
        .inPlace()
        .shows("merged from up to 3 files", "FusedSortAggregate");
    DB.query("SELECT v, rank() OVER (PARTITION BY k ORDER BY v) FROM " + table).inPlace();
  }

  @Test
  void mergesNothingThatNeedsNoOrder() {
    Outcome outcome =
        DB.query("SELECT /*+ SHUFFLE_HASH(b) */ * FROM daily a JOIN text b ON a.k = b.k").inPlace();
    assertThat(outcome.plan()).doesNotContain("merged");
  }

  @Test
  void aggregatesOneBucketInPlace() {
    DB.create("whole", 1, "STORED AS ORC", "true");
    DB.query("SELECT sum(k + v), count(*) FROM whole WHERE k IS NOT NULL").shuffles(0);
  }

  @Test
  void namesTheRightInputFile() {
    DB.query(
            "SELECT d, file FROM (SELECT *, regexp_extract(input_file_name(), 'd=.', 0) AS file FROM daily) a JOIN one b ON a.k = b.k")
        .shuffles(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void prunesPartitionsDynamically(boolean adaptive) {
    DB.with(
        "spark.sql.adaptive.enabled",
        adaptive,
        () -> {
          Outcome outcome =
              DB.query(
                      "SELECT /*+ BROADCAST(days) */ k, count(*) FROM daily JOIN days USING (d) WHERE twice = 4 GROUP BY k")
                  .shuffles(0)
                  .shows("dynamicpruning", "BucketedScan");
          assertThat(outcome.readRows()).isEqualTo(400);
        });
  }

  @Test
  void reusesAnExchangeOnlyOverTheSameScan() {
    String counts = "(SELECT count(*) AS n, max(v) AS m FROM one WHERE %s GROUP BY k)";
    String join =
        "SELECT a.n, b.m FROM " + counts + " a JOIN " + counts + " b ON a.m = b.m AND a.n >= b.n";
    DB.query(join.formatted("v > 5", "v > 5")).shuffles(1).shows("ReusedExchange");
    DB.query(join.formatted("k IN (1, 2)", "k IN (2, 3)")).shuffles(2);
  }

  @Test
  void aCachedTableKeepsItsBucketsAndSeesAppends() {
    DB.create("cached", 8, "STORED AS ORC", "v < 900");
    DB.run("CACHE TABLE cached");
    DB.query("SELECT * FROM cached a JOIN one b ON a.k = b.k")
        .shuffles(0)
        .shows("InMemoryRelation");
    DB.both("INSERT INTO cached SELECT * FROM src WHERE v > 1900");
    DB.query("SELECT * FROM cached a JOIN one b ON a.k = b.k").shuffles(0);
  }

  @Test
  void aSwitchOrAPropertyReadsTablesAsUnbucketed() {
    String sql = "SELECT k, count(*) FROM vetoed GROUP BY k";
    DB.create("vetoed", 4, "USING parquet", "true");
    DB.with("spark.sql.sources.bucketing.enabled", false, () -> DB.query(sql).shuffles(1));
    DB.query(sql).shuffles(0);
    DB.run("ALTER TABLE vetoed SET TBLPROPERTIES ('brigade.read.bucketed' = 'FALSE')");
    DB.query(sql).shuffles(1).shows("brigade.read.bucketed is false");
    assertThat(DB.query("SELECT * FROM vetoed WHERE k = 5").readRows()).isEqualTo(2000);
  }
}
