package org.apache.spark.sql.hive.bucketing;

import static org.apache.spark.sql.hive.bucketing.StockFaultsTest.rows;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/**
 * Faults that Spark 4.1.4 fixes, and for which Apache's tests cannot be had. The others are in
 * upstream-tests/fixes.txt.
 */
class LaterFixesTest {
  private final SparkSession spark = Sessions.create();

  @Test
  void likeEvaluatesANondeterministicOperandOnce() {
    String query =
        """
        SELECT id FROM range(0, 130, 1, 1)
        WHERE CAST(monotonically_increasing_id() AS STRING) LIKE '1%1'""";
    assertThat(rows(spark.sql(query))).containsExactly("11", "101", "111", "121");
  }

  @Test
  void decimalsWithExtremeExponentsAreCast() {
    String query =
        """
        SELECT try_cast(text AS DECIMAL(10, 2))
        FROM VALUES ('0e100'), ('1e2147483647'), ('1e-2147483647') AS t(text)""";
    assertThat(rows(spark.sql(query))).containsExactly("0.00", "null", "0.00");
  }

  @Test
  void avroFieldsAreMatchedByTheirPlaceAmongAllColumns() {
    String format = "org.apache.spark.sql.avro.AvroFileFormat";
    String path = Sessions.scratch().resolve("file").toString();
    spark.sql("SELECT 1 AS a, 2 AS b, 3 AS c").write().format(format).save(path);
    assertThat(
            rows(
                spark
                    .read()
                    .format(format)
                    .option("positionalFieldMatching", true)
                    .schema("x INT, y INT, z INT")
                    .load(path)
                    .select("z")))
        .containsExactly("3");
  }
}
