package org.apache.spark.brigade.assembly.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * A Spark Connect client, which runs a script and then a query with positional parameters.
 * Arguments: the server's URL, the script, and the file for the rows.
 */
public final class ConnectJob {
  private ConnectJob() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().connect().remote(arguments[0]).getOrCreate()) {
      List<String> rows = ScriptJob.run(spark, Path.of(arguments[1]));
      rows.add("step\tparameters");
      Object[] values = {1, 2, 3, 4, 5, 6, 7};
      rows.add(spark.sql("SELECT ?, ?, ?, ?, ?, ?, ?", values).first().mkString(" "));
      Files.write(Path.of(arguments[2]), rows);
    }
  }
}
