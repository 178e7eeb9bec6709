package org.apache.spark.brigade.upstream;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Reads the lists that are kept beside this module's POM. */
public final class ListFile {
  private ListFile() {}

  /** The lines that are neither blank nor comments. */
  public static List<String> entries(String name) throws IOException {
    return Files.readAllLines(DistributionJvm.MODULE.resolve(name)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .toList();
  }
}
