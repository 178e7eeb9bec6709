package org.apache.spark.brigade.assembly.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * A Spark Connect client, which runs a script, a query with positional parameters, and changes
 * through DataFrames. Arguments: the server's URL, the script, and the file for the rows.
 */
public final class ConnectJob {
  private ConnectJob() {}

  public static void main(String[] arguments) throws IOException, AnalysisException {
    try (SparkSession spark = SparkSession.builder().connect().remote(arguments[0]).getOrCreate()) {
      List<String> rows = ScriptJob.run(spark, Path.of(arguments[1]));
      rows.add("step\tparameters");
      Object[] values = {1, 2, 3, 4, 5, 6, 7};
      rows.add(spark.sql("SELECT ?, ?, ?, ?, ?, ?, ?", values).first().mkString(" "));
      spark
          .range(4, 6)
          .toDF("k")
          .mergeInto("stock", functions.expr("id = k"))
          .whenMatched()
          .delete()
          .merge();
      spark.sql("SELECT 7 AS amount, 9 AS id").writeTo("stock").append();
      rows.add("step\tframes");
      rows.add(spark.sql("SELECT count(*), sum(amount) FROM stock").first().mkString(" "));
      Files.write(Path.of(arguments[2]), rows);
    }
  }
}
