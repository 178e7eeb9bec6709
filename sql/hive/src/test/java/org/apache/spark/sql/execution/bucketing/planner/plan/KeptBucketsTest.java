package org.apache.spark.sql.execution.bucketing.planner.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Everyday statements whose key stays in its bucket on the way from the scan. */
class KeptBucketsTest {
  private static final String LAYOUT =
      " CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS PARQUET";
  private static final Warehouse DB = new Warehouse();

  @BeforeAll
  static void createTables() {
    DB.create("a", 4, "STORED AS PARQUET", "true");
    DB.create("b", 4, "STORED AS ORC", "v % 7 = 0 AND v < 900");
    DB.create("own", 4, "USING parquet", "true");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, a.v, b.v, c.v FROM a FULL JOIN b USING (k) FULL JOIN b c USING (k)",
        "SELECT * FROM (SELECT k, count(*) AS n FROM a GROUP BY k) JOIN b USING (k)",
        "SELECT a.v, b.v FROM a JOIN b ON a.k <=> b.k",
        "SELECT a.v, b.v FROM a LEFT JOIN b ON a.k <=> b.k AND a.loc <=> nullif(b.loc, 1)",
        "SELECT a.v, b.v FROM a FULL JOIN b ON a.k <=> b.k",
        "SELECT k FROM a INTERSECT SELECT k FROM b",
        "SELECT k FROM a EXCEPT SELECT k FROM b",
        "SELECT a.v, b.v FROM (SELECT /*+ REPARTITION(9, k) */ * FROM a) a JOIN b USING (k)",
        "SELECT k, count(DISTINCT v), count(DISTINCT loc) FROM a GROUP BY k",
        "SELECT k, loc, count(*) FROM a GROUP BY k, ROLLUP(loc)",
        "SELECT k, loc, count(*) FROM own GROUP BY k, ROLLUP(loc)"
      })
  void needsNoShuffleAndNoSort(String query) {
    DB.query(query).inPlace();
  }

  @Test
  void shufflesARollupThatDropsTheKey() {
    DB.query("SELECT k, loc, count(*) FROM a GROUP BY ROLLUP(k, loc)").shuffles(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shufflesUnbucketedRowsOnceForAnAggregateAndTheJoinAboveIt(boolean adaptive) {
    DB.with(
        "spark.sql.adaptive.enabled",
        adaptive,
        () -> {
          for (String table : List.of("a", "own")) {
            DB.query(
                    "SELECT v, n FROM %s JOIN (SELECT k AS id, count(*) AS n FROM src GROUP BY k) ON k = id"
                        .formatted(table))
                .shuffles(1)
                .shows("grouped in the buckets");
          }
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 | SELECT v, n FROM a JOIN (SELECT k, loc, count(*) AS n FROM src GROUP BY k, loc) USING (k)
          2 | SELECT v, n FROM a JOIN groups USING (k) WHERE n > 2
          3 | SELECT a.v, n FROM src JOIN a USING (k) JOIN groups USING (k)
          2 | SELECT n FROM a JOIN groups USING (k) UNION ALL SELECT n FROM groups WHERE k IS NOT NULL
          """)
  void keepsBothShufflesOfAnAggregateWhereOneHasAnotherUse(int shuffles, String query) {
    DB.query("WITH groups AS (SELECT k, count(*) AS n FROM src GROUP BY k) " + query)
        .shuffles(shuffles);
  }

  @Test
  void shufflesUnbucketedRowsOnceForAnAggregateAndItsWrite() {
    DB.both("CREATE TABLE totals (k BIGINT, v BIGINT)" + LAYOUT);

    DB.both("INSERT INTO totals SELECT k, sum(v) FROM src GROUP BY k").shuffles(1);
    assertRight("totals");
  }

  @Test
  void mergesChangesIntoASnapshotInPlace() {
    DB.both("CREATE TABLE next (k BIGINT, v BIGINT)" + LAYOUT);
    DB.both(
            "INSERT INTO next SELECT coalesce(b.k, a.k), coalesce(b.v, a.v) FROM a FULL JOIN b ON a.k = b.k")
        .inPlace();
    assertRight("next");
  }

  @Test
  void dropsTheRepartitionOfAnOldJob() {
    DB.both("CREATE TABLE target (k BIGINT, v BIGINT)" + LAYOUT);
    DB.both("INSERT INTO target SELECT k, v FROM a DISTRIBUTE BY k").inPlace();
    DB.both("INSERT INTO target SELECT k, v FROM a CLUSTER BY k").inPlace();
    DB.both("INSERT INTO target SELECT /*+ REPARTITION(4, k) */ k, v FROM src").shuffles(1);
    assertRight("target");
  }

  @Test
  void checksAVarcharKeyWithoutMovingIt() {
    for (String table :
        List.of("names5 (k VARCHAR(5))", "names6 (k VARCHAR(6))", "names2 (k VARCHAR(2))")) {
      DB.both("CREATE TABLE " + table + LAYOUT);
    }
    DB.both("INSERT INTO names5 SELECT concat(loc, repeat(' ', int(v % 5))) FROM src");
    DB.both("INSERT INTO names6 SELECT * FROM names5").inPlace();
    DB.both("INSERT INTO names2 SELECT * FROM names5").shuffles(1);
    assertRight("names6");
    assertRight("names2");
  }

  @Test
  void checksANotNullKeyWithoutMovingIt() {
    DB.both(
        "CREATE TABLE required PARTITIONED BY (d)"
            + LAYOUT
            + " AS SELECT id AS k, 1 AS d FROM range(3)");
    DB.both("INSERT INTO required PARTITION (d = 2) SELECT k FROM a WHERE k > 0").inPlace();
    DB.refuses(
        "INSERT INTO required PARTITION (d = 3) SELECT k FROM a", "NOT_NULL_ASSERT_VIOLATION");
    assertRight("required");
  }

  @Test
  void rebucketMergesOnlyTheBucketsThatHaveSeveralFiles() {
    DB.create("appended", 4, "STORED AS PARQUET", "k % 4 <> 3");
    List<String> before = DB.files("appended", "");
    DB.both("INSERT INTO appended VALUES (1, 1, 'x', 1)");
    DB.run("REBUCKET TABLE appended").shuffles(0);
    assertThat(DB.files("appended", ""))
        .hasSize(4)
        .containsAll(before.stream().filter(name -> !name.startsWith("000001")).toList());
    assertRight("appended");
  }

  @Test
  void aFewRowsOfAnotherHashDoNotMoveAPartitionedTable() {
    DB.both("CREATE TABLE large (k BIGINT, v BIGINT) PARTITIONED BY (d INT)" + LAYOUT);
    DB.both("INSERT INTO large SELECT id, xxhash64(id), id % 2 FROM range(200000)");
    DB.query("SELECT * FROM large JOIN own USING (k)").shufflesOnly(2000);
  }

  private static void assertRight(String table) {
    DB.assertLabelsTrue(table);
    DB.query("SELECT * FROM " + table);
  }
}
