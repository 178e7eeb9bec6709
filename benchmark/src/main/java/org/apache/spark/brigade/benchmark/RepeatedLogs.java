package org.apache.spark.brigade.benchmark;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.brigade.engine.Folders;

/** Makes many event logs, or a long one, out of a short one that is not compressed. */
final class RepeatedLogs {
  private final Path original;

  /** Takes the log in a folder. */
  RepeatedLogs(Path folder) throws IOException {
    original =
        Folders.dataFiles(folder).stream()
            .filter(file -> file.getFileName().toString().startsWith("events_"))
            .findFirst()
            .orElseThrow();
  }

  /** Writes logs that are hard links, and returns their number. */
  int writeCopies(Path folder, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      Files.createLink(folder.resolve("application_" + i), original);
    }
    return count;
  }

  /** Writes a log whose queries are repeated until it has this size, and returns how many times. */
  int writeLongLog(Path folder, long bytes) throws IOException {
    String events = Files.readString(original);
    int first = events.lastIndexOf('\n', events.indexOf("SparkListenerSQLExecutionStart")) + 1;
    int end = events.indexOf('\n', events.lastIndexOf("SparkListenerSQLExecutionEnd")) + 1;
    int times = (int) (bytes / (end - first)) + 1;
    try (BufferedWriter log = Files.newBufferedWriter(folder.resolve("application"))) {
      log.write(events, 0, first);
      for (int i = 0; i < times; i++) {
        log.write(events, first, end - first);
      }
      log.write(events.substring(end));
    }
    return times;
  }
}
