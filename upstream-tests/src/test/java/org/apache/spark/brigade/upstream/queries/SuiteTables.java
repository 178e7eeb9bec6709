package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.Utils;

/** The tables that Spark's suite gives every golden file. A file's own views may hide them. */
final class SuiteTables {
  private static final String WISCONSIN_COLUMNS =
      """
      unique1 INT, unique2 INT, two INT, four INT, ten INT, twenty INT, hundred INT, thousand INT,
      twothousand INT, fivethous INT, tenthous INT, odd INT, even INT,
      stringu1 STRING, stringu2 STRING, string4 STRING""";

  private SuiteTables() {}

  static void create(SparkSession spark) throws IOException {
    spark.sql(
        "CREATE TABLE testdata USING parquet"
            + " AS SELECT int(id) AS key, string(id) AS value FROM range(1, 101, 1, 1)");
    load(spark, "aggtest", "a INT, b FLOAT", "agg.data");
    load(spark, "onek", WISCONSIN_COLUMNS, "onek.data");
    load(spark, "tenk1", WISCONSIN_COLUMNS, "tenk.data");
  }

  private static void load(SparkSession spark, String table, String columns, String resource)
      throws IOException {
    Path file = Utils.createTempDir().toPath().resolve(resource);
    Files.writeString(file, SparkResources.text("test-data/postgresql/" + resource));
    spark
        .read()
        .schema(columns)
        .option("sep", "\t")
        .csv(file.toString())
        .write()
        .saveAsTable(table);
  }
}
