package org.apache.spark.brigade.assembly.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** A Spark Connect client. Arguments: the server's URL, a script, and the file for its rows. */
public final class ConnectJob {
  private ConnectJob() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().connect().remote(arguments[0]).getOrCreate()) {
      Files.write(Path.of(arguments[2]), ScriptJob.run(spark, Path.of(arguments[1])));
    }
  }
}
