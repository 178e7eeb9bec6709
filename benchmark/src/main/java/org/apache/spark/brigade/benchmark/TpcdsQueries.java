package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.brigade.engine.Downloads;

/** The 103 TPC-DS queries in the tests of the Spark release that Brigade is built on. */
final class TpcdsQueries {
  private static final Comparator<String> BY_NUMBER =
      Comparator.comparingInt((String name) -> Integer.parseInt(name.replaceAll("\\D", "")))
          .thenComparing(Comparator.naturalOrder());

  private TpcdsQueries() {}

  /** Returns the text of each query by its name, such as {@code q14a}, in numerical order. */
  static Map<String, String> read(Downloads downloads) throws IOException {
    Path jar = downloads.sparkSqlTests(System.getProperty("brigade.spark.version"));
    Map<String, String> queries = new TreeMap<>(BY_NUMBER);
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        Stream<Path> files = Files.list(zip.getPath("tpcds"))) {
      for (Path file : files.toList()) {
        queries.put(file.getFileName().toString().replace(".sql", ""), Files.readString(file));
      }
    }
    return queries;
  }
}
