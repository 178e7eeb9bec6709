package org.apache.spark.sql.execution.bucketing.planner.adaptive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.bucketing.testing.Outcome;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Adaptive execution gives a small stage over bucketed tables fewer tasks. There are two cores. */
class SmallStagesTest {
  private static final String JOINED = " FROM a JOIN b USING (k) ";
  private static final String TOTALS = "SELECT a.loc, sum(b.v)" + JOINED + "GROUP BY 1";
  private static final Warehouse DB = new Warehouse();

  @BeforeAll
  static void createTables() {
    DB.create("a", 16, "STORED AS PARQUET", "true");
    DB.create("b", 16, "STORED AS PARQUET", "v % 3 > 0");
  }

  @Test
  void bucketsShareTasksBelowAShuffleOrATopN() {
    Outcome totals =
        DB.query(TOTALS).shows("Coalesce 4", "FusedSortMergeJoin").shuffles(1).sorts(0);
    assertThat(totals.rowsByTask()).hasSize(4 + 1);
    DB.query("SELECT a.v, b.v" + JOINED + "ORDER BY 1, 2 LIMIT 7").inPlace().inTasks(4);
  }

  @Test
  void aTaskTakesAtMostFourBuckets() {
    DB.both(
        "CREATE TABLE many CLUSTERED BY (k) SORTED BY (k) INTO 64 BUCKETS STORED AS PARQUET"
            + " AS SELECT id AS k, id % 7 AS v FROM range(20000)");
    DB.query("SELECT x.v, count(*) FROM many x JOIN many y USING (k) GROUP BY 1")
        .shows("Coalesce 16");
  }

  @Test
  void largeNeighboursKeepTheirTasks() {
    // Spark's own hash is a function in SQL, so the keys can be picked by their bucket.
    DB.both(
        "CREATE TABLE uneven USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 16 BUCKETS"
            + " AS SELECT id AS k, xxhash64(id) AS v FROM range(80000)"
            + " WHERE pmod(hash(id), 16) < 4 OR id < 200");
    DB.query("SELECT x.v % 7, count(*) FROM uneven x JOIN uneven y USING (k) GROUP BY 1")
        .shuffles(1)
        .noTaskReadsMoreThan(2 * 6000);
  }

  @Test
  void aResultKeepsAPartitionForEachBucket() {
    DB.query("SELECT a.v, b.v" + JOINED).inPlace().inTasks(16);
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.leafNodeDefaultParallelism, 8",
    "spark.sql.files.maxPartitionBytes, 4k",
    "spark.sql.adaptive.coalescePartitions.enabled, false"
  })
  void bucketsThatAreFewOrLargeKeepTheirTasks(String setting, String value) {
    DB.with(
        setting,
        value,
        () ->
            assertThat(DB.query(TOTALS).shows("FusedSortMergeJoin").plan())
                .doesNotContain("Coalesce"));
  }

  @Test
  void anExpressionThatCouldTellKeepsItsTask() {
    Outcome ids =
        DB.run("SELECT count(DISTINCT id) FROM (SELECT spark_partition_id() AS id" + JOINED + ")");
    assertThat(ids.rows().get(0).getLong(0)).isEqualTo(16);
    assertThat(ids.plan()).doesNotContain("Coalesce");
  }

  @Test
  void aSmallResultIsSortedWithoutAShuffle() {
    String sql = "SELECT a.s, sum(b.v)" + JOINED + "GROUP BY 1 ORDER BY 2 DESC, 1";
    List<Row> sorted = DB.twin.sql(sql).collectAsList();
    assertThat(DB.query(sql).shows("Coalesce 1").shuffles(1).rows()).isEqualTo(sorted);
    DB.with(
        "spark.sql.adaptive.coalescePartitions.minPartitionSize",
        "1k",
        () -> assertThat(DB.query(sql).shuffles(2).rows()).isEqualTo(sorted));
  }

  @Test
  void anUnbucketedTableKeepsStocksPlan() {
    DB.query("SELECT loc, sum(v) FROM src GROUP BY 1 ORDER BY 2").shuffles(2);
  }

  @Test
  void aCacheKeepsThePartitionsThatItHasPromised() {
    Dataset<Row> cached = DB.spark.sql(TOTALS + " ORDER BY 1").cache();
    try {
      assertThat(cached.count()).isEqualTo(2);
      assertThat(cached.rdd().getNumPartitions()).isGreaterThan(1);
    } finally {
      cached.unpersist();
    }
  }
}
