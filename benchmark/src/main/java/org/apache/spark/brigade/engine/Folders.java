package org.apache.spark.brigade.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The local folders that engines work in. */
public final class Folders {
  private Folders() {}

  /** Makes the folder exist and hold nothing. Links in it are removed, not followed. */
  public static Path empty(Path folder) throws IOException {
    Files.createDirectories(folder);
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
    return Files.createDirectory(folder);
  }

  /** The files of a table or partition that engines read, in order of path. */
  public static List<Path> dataFiles(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths
          .filter(path -> Files.isRegularFile(path) && isVisible(path.getFileName().toString()))
          .sorted()
          .toList();
    }
  }

  public static boolean isVisible(String fileName) {
    return !fileName.startsWith(".") && !fileName.startsWith("_");
  }
}
