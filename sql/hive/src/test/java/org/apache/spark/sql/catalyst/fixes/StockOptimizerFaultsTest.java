package org.apache.spark.sql.catalyst.fixes;

import static org.apache.spark.sql.catalyst.fixes.StockFaultsTest.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The faults of stock Spark in which a rule of the optimizer changes what a query means. */
class StockOptimizerFaultsTest {
  private final SparkSession spark = Sessions.create();

  @BeforeEach
  void createViews() {
    spark.conf().set("spark.sql.shuffle.partitions", 1);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.sql("CREATE TEMPORARY VIEW t(k, v) AS VALUES (1, 20), (2, NULL), (NULL, 1)");
    spark.sql("CREATE TEMPORARY VIEW s(n, w) AS VALUES (1, 20), (NULL, 20), (3, 1)");
  }

  /** The answers are those for k = 1, 2 and NULL. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          k IN (SELECT n FROM s)                                | true  | null  | null
          k NOT IN (SELECT n FROM s WHERE n > 0)                | false | true  | null
          k IN (SELECT id FROM range(3) WHERE id * id = 2)      | false | false | false
          k IN (SELECT k FROM t WHERE v > 1)                    | true  | false | null
          k + 1 IN (SELECT n FROM s WHERE w = v)                | null  | false | null
          k IN (SELECT max(n) FROM s WHERE w > v)               | null  | null  | null
          (k, v) IN (SELECT n, w FROM s WHERE n > 0)            | true  | false | null
          (k, v) IN (SELECT n, w FROM s WHERE w = 20)           | true  | null  | false
          (k, v, k, v) IN (SELECT n, w, n, w FROM s WHERE n > 0)| true  | false | null
          (k, v, k, v) IN (SELECT n, w, n, w FROM s WHERE w = 20)| true | null  | false
          """)
  void inWithASubqueryCanBeNull(String test, String first, String second, String third) {
    assertRows("SELECT k, " + test + " FROM t", "1 " + first, "2 " + second, "null " + third);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a, b", "a, b, c", "a, b, c, d"})
  void anInOfSeveralColumnsIsTheOrOfItsComparisons(String columns) {
    spark.sql(
        """
        CREATE OR REPLACE TEMPORARY VIEW digits AS
        SELECT id, nullif(id % 3, 0) a, nullif(id DIV 3 % 3, 0) b, nullif(id DIV 9 % 3, 0) c,
               nullif(id DIV 27, 0) d
        FROM range(81)""");
    String equal = columns.replaceAll("(\\w)", "x.$1 = y.$1").replace(",", " AND");
    String rows = "y.id DIV 4 = x.id % 20";
    List<String> wanted =
        rows(
            spark.sql(
                """
                SELECT x.id, CASE WHEN bool_or(%s) THEN true WHEN bool_or((%1$s) IS NULL) THEN NULL ELSE false END
                FROM digits x JOIN digits y ON %s GROUP BY x.id"""
                    .formatted(equal, rows)));
    String in = "SELECT id, (%s) IN (SELECT %1$s FROM digits y WHERE %s) FROM digits x";
    assertThat(rows(spark.sql(in.formatted(columns, rows))))
        .containsExactlyInAnyOrderElementsOf(wanted)
        .anyMatch(row -> row.endsWith("null"));
  }

  @Test
  void anInOfTwoColumnsComparesNoRowWithEveryOther() {
    Dataset<Row> query = spark.sql("SELECT (k, v) IN (SELECT n, w FROM s) FROM t");
    assertThat(query.queryExecution().sparkPlan().toString().lines())
        .filteredOn(line -> line.contains("NestedLoopJoin"))
        .singleElement()
        .asString()
        .doesNotContain(" = ");
  }

  @Test
  void theNullOfAnInShowsInFiltersAndAggregates() {
    assertRows("SELECT k FROM t WHERE (k IN (SELECT n FROM s)) IS NULL", "2", "null");
    assertRows("SELECT count(k IN (SELECT n FROM s)) FROM t", "1");
    assertRows(
        "SELECT k, k IN (SELECT n FROM s) FROM t GROUP BY k", "1 true", "2 null", "null null");
  }

  @Test
  void theNullOfAnInShowsInTheConditionOfAJoin() {
    String join = "SELECT k FROM t JOIN range(1) ON id = v OR ";
    assertRows(join + "(k IN (SELECT n FROM s)) IS NULL", "2", "null");
    assertRows(join + "k NOT IN (SELECT n FROM s WHERE n > 0)", "2");
    assertRows("SELECT count(*) FROM t FULL JOIN s ON 5 NOT IN (SELECT n FROM s)", "6");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT k FROM t WHERE v = 1 OR k IN (SELECT n FROM s)                       | 1
          SELECT k FROM t WHERE v = 1 OR k NOT IN (SELECT n FROM s)                   | 1
          SELECT CASE WHEN k IN (SELECT n FROM s) THEN v END FROM t                   | 1
          SELECT coalesce(k IN (SELECT n FROM s), false) FROM t                       | 1
          SELECT count(*) FILTER (WHERE k IN (SELECT n FROM s)) FROM t                | 1
          SELECT id IN (SELECT id * 2 FROM range(3)) FROM range(5)                    | 1
          SELECT k FROM t JOIN range(2) ON id = v OR k IN (SELECT n FROM s)           | 2
          """)
  void anInWhoseNullCannotShowTakesNoFurtherJoin(String query, int joins) {
    assertThat(plan(query).lines().filter(line -> line.contains("Join"))).hasSize(joins);
  }

  @Test
  void aSubqueryWithinACorrelatedOrMayReferToTheInnerQuery() {
    String inner = "FROM s WHERE n = k OR w IN (SELECT id FROM range(2))";
    assertRows("SELECT k FROM t WHERE EXISTS (SELECT * " + inner + ")", "1", "2", "null");
    assertRows("SELECT k FROM t WHERE v IN (SELECT w " + inner + ")", "1", "null");
    assertRows(
        """
        SELECT k FROM t WHERE NOT EXISTS (
          SELECT * FROM s WHERE n = k OR EXISTS (SELECT * FROM range(1) WHERE id = w))""",
        "2",
        "null");
  }

  @Test
  void theLongFormOfNullSafeEqualityIsShortenedOnlyWhereNullIsFalse() {
    String join = "SELECT k FROM t JOIN VALUES (1, 9), (2, 9) AS u(n, w) ON k = n AND ";
    String same = "(v = w OR (v IS NULL AND w IS NULL))";
    assertRows(join + "NOT " + same, "1");
    assertRows(join + same + " IS NULL", "2");
    assertThat(plan(join + same)).contains("<=>");
  }

  @Test
  void exceptFiltersOnTheColumnThatAnAliasHides() {
    String hidden = "SELECT 2 - id AS id FROM range(3)";
    assertRows(hidden + " EXCEPT " + hidden + " WHERE id = 0", "0", "1");
    assertThat(plan("SELECT id FROM range(3) EXCEPT SELECT id FROM range(3) WHERE id = 0"))
        .doesNotContain("Join");
  }

  @Test
  void exceptAllAndIntersectAllTakeDeduplicatedRows() {
    Dataset<Row> distinct = spark.table("t").dropDuplicates("k");
    assertThat(rows(distinct.exceptAll(spark.table("s"))))
        .containsExactlyInAnyOrder("2 null", "null 1");
    assertThat(rows(distinct.intersectAll(spark.table("s")))).containsExactly("1 20");
  }

  @Test
  void theEmptyGroupingSetOfNoRowsHasARow() {
    String none = " FROM t WHERE v = 77 GROUP BY ";
    assertRows("SELECT count(*), sum(v)" + none + "GROUPING SETS (())", "0 null");
    assertRows(
        "SELECT k, grouping(k), count(k)" + none + "k GROUPING SETS (()) HAVING grouping_id() = 1",
        "null 1 0");
    assertRows("SELECT count(*)" + none + "GROUPING SETS ((k))");
    assertRows("SELECT k, count(k) FROM t GROUP BY k GROUPING SETS (())", "null 2");
  }

  @Test
  void aBranchKeepsItsNegativeZero() {
    assertRows(
        """
        SELECT string(IF(id = 0, 0D, -0D)), string(CASE WHEN id = 0 THEN 0F ELSE -0F END),
               string(IF(id = 0, array(0D, -0D), array(-0D, 0D))),
               string(IF(id = 0, map(1, struct(0D)), map(1, struct(-0D))))
        FROM range(2)""",
        "0.0 0.0 [0.0, -0.0] {1 -> {0.0}}",
        "-0.0 -0.0 [-0.0, 0.0] {1 -> {-0.0}}");
  }

  @Test
  void aRuntimeFilterKeepsKeysThatAreEqualUnderTheirCollation() {
    spark.conf().set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", 1);
    String join =
        """
        SELECT count(*) FROM range(50) a JOIN (SELECT * FROM range(9) WHERE id < 2) b
        ON collate(concat('east', a.id), '%s') = collate(concat('EAST', b.id), '%1$s')""";
    assertRows(join.formatted("UTF8_LCASE"), "2");
    assertThat(plan(join.formatted("UTF8_BINARY"))).contains("might_contain");
  }

  private void assertRows(String query, String... expected) {
    assertThat(rows(spark.sql(query))).as(query).containsExactlyInAnyOrder(expected);
  }

  private String plan(String query) {
    return spark.sql(query).queryExecution().optimizedPlan().toString();
  }
}
