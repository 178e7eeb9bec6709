package org.apache.spark.sql.hive.bucketing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What EXPLAIN and the SQL tab say about the shuffles and sorts that are left. */
class CausesTest {
  private static final Warehouse DB = new Warehouse();

  @BeforeAll
  static void createTables() {
    String sorted = "CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS";
    create("orders", "INT", sorted + " STORED AS PARQUET", 200);
    create("items", "STRING", sorted + " STORED AS PARQUET", 50);
    create("wide", "BIGINT", sorted + " STORED AS ORC", 50);
    create("own", "INT", "USING parquet " + sorted, 50);
    create("unsorted", "INT", "CLUSTERED BY (id) INTO 4 BUCKETS STORED AS ORC", 50);
    create("codes", "CHAR(4)", sorted + " STORED AS ORC", 50);
    create("reals", "DOUBLE", sorted + " STORED AS ORC", 50);
    create("flat", "INT", "STORED AS ORC", 50);
  }

  private static void create(String name, String type, String layout, int rows) {
    DB.both("CREATE TABLE %s (id %s, v INT) %s".formatted(name, type, layout));
    DB.both("INSERT INTO %s SELECT id, id %% 7 FROM range(%d)".formatted(name, rows));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT * FROM orders JOIN items ON orders.id = items.id | `orders`.`id` is int and `items`.`id` is string
      SELECT * FROM orders o JOIN wide w ON o.id = w.id | `orders`.`id` is int and `w`.`id` is bigint
      SELECT * FROM orders JOIN own USING (id) | `own` has the hash spark and `orders` has hive1
      SELECT * FROM orders JOIN flat USING (id) | these rows are not bucketed, so they go to the buckets of the other side
      SELECT count(*) FROM (SELECT v AS w FROM orders) GROUP BY w | `orders` is bucketed by (id), and the operator above needs rows by (w)
      SELECT count(*) FROM orders GROUP BY abs(id) | the key is abs(id), and not `orders`.`id` itself
      SELECT count(*) FROM orders GROUP BY ROLLUP (id, v) | a rollup, cube or grouping set also groups rows without `orders`.`id`
      SELECT count(*) FROM codes GROUP BY id | `codes`.`id` is a char
      SELECT count(*) FROM reals GROUP BY id | `reals`.`id` is double
      SELECT /*+ BROADCAST(o) */ count(*) FROM flat f JOIN orders o ON f.v = o.v GROUP BY o.id | `orders` is broadcast
      SELECT count(*) FROM orders o LEFT JOIN unsorted u USING (id) GROUP BY u.id | the key of `unsorted` is NULL where the outer join
      SELECT count(*) FROM flat f JOIN orders o USING (v) GROUP BY o.id | the rows of `orders` have left their buckets
      SELECT count(*) FROM (SELECT /*+ COALESCE(2) */ * FROM orders) GROUP BY id | a limit, a coalesce
      SELECT sum(v) FROM orders | the operator above needs all its input in one task
      SELECT * FROM orders ORDER BY id | ORDER BY sorts across all buckets
      SELECT * FROM orders DISTRIBUTE BY v | the query asks for it
      SELECT * FROM orders JOIN unsorted USING (id) | the files of `unsorted` are not sorted
      SELECT * FROM orders a JOIN orders b USING (v) | its input is shuffled
      SELECT rank() OVER (PARTITION BY v, id ORDER BY v), input_file_name() = '' FROM orders | `orders` is sorted by (id ASC), and the operator above needs (v ASC
      """)
  void eachHasItsCause(String query, String cause) {
    for (boolean adaptive : List.of(true, false)) {
      DB.with(
          "spark.sql.adaptive.enabled", adaptive, () -> DB.query(query).shows("[cause: " + cause));
    }
  }

  @Test
  void aWriteNamesTheLayoutThatItNeeds() {
    DB.run("CREATE TABLE copy (id INT, v INT) CLUSTERED BY (id) INTO 4 BUCKETS STORED AS ORC");
    assertThat(DB.run("EXPLAIN FORMATTED INSERT INTO copy TABLE own").rows().get(0).getString(0))
        .contains(
            "`own` has the layout spark(id) into 4, and the operator above needs hive1(id) into 4");
  }

  @Test
  void nothingIsSaidWhereNothingIsAmiss() {
    assertThat(
            DB.query("SELECT * FROM orders WHERE id = 3")
                .shows("SelectedBuckets: 1 out of 4")
                .plan())
        .doesNotContain("BucketsUnused");
    assertThat(
            DB.query("SELECT * FROM flat a JOIN flat b USING (id) ORDER BY id")
                .shows("Exchange")
                .plan())
        .doesNotContain("cause");
  }

  @Test
  void aScanShowsItsLayoutAndItsOwnShuffle() {
    DB.run("CREATE TABLE mixed PARTITIONED BY (v) STORED AS ORC AS SELECT id, 0 AS v FROM flat");
    DB.run("ALTER TABLE mixed CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS");
    DB.run("INSERT INTO mixed PARTITION (v = 1) SELECT id FROM orders");
    DB.with(
        "spark.sql.adaptive.enabled",
        false,
        () -> {
          Dataset<Row> query = DB.spark.sql("SELECT id, count(*) FROM mixed GROUP BY id");
          assertThat(query.collectAsList()).hasSize(200);
          BucketedScanExec scan =
              Trees.collect(query.queryExecution().executedPlan(), BucketedScanExec.class).get(0);
          assertThat(scan.nodeName()).endsWith("mixed (hive1(id) into 4)");
          assertThat(scan.longMetric("shuffleRecordsWritten").value()).isEqualTo(50);
          assertThat(scan.longMetric("shuffleBytesWritten").value()).isPositive();
        });
  }

  @Test
  void aStagesDurationCountsOnce() {
    WholeStageCodegenExec stage =
        (WholeStageCodegenExec) DB.spark.range(0, 9, 1, 1).queryExecution().executedPlan();
    SQLMetric duration = stage.longMetric("pipelineTime");
    List<Long> growth =
        stage
            .execute()
            .toJavaRDD()
            .mapPartitions(
                rows -> {
                  rows.forEachRemaining(row -> {});
                  long first = duration.value();
                  Thread.sleep(5);
                  return List.of(rows.hasNext() ? -1 : duration.value() - first).iterator();
                })
            .collect();
    assertThat(growth).containsExactly(0L);
  }

  @Test
  void aSparkNativeTableTakesNoBucketingVersion() {
    DB.refuses(
        "ALTER TABLE own SET TBLPROPERTIES ('bucketing_version' = '2')",
        "BUCKET_VERSION_WITHOUT_EFFECT");
    DB.refuses(
        "CREATE TABLE idle USING orc CLUSTERED BY (id) INTO 2 BUCKETS TBLPROPERTIES ('bucketing_version' = '2') AS TABLE flat",
        "BUCKET_VERSION_WITHOUT_EFFECT");
  }
}
