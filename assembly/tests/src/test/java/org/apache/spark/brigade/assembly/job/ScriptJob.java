package org.apache.spark.brigade.assembly.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs a script of one statement a line, for the front ends that have no SQL shell. */
public final class ScriptJob {
  private ScriptJob() {}

  static List<String> run(SparkSession spark, Path script) throws IOException {
    List<String> rows = new ArrayList<>();
    for (String line : Files.readAllLines(script)) {
      for (Row row : spark.sql(line.replaceFirst(";$", "")).collectAsList()) {
        rows.add(row.mkString("\t"));
      }
    }
    return rows;
  }
}
