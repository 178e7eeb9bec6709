package org.apache.spark.brigade.engine;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts DuckDB in a process of its own, with a view over each table of a Hive warehouse. */
public final class DuckDb {
  private DuckDb() {}

  /**
   * The tables must be Parquet, and each view keeps the files that its table has now. The size of
   * the JVM's heap serves as DuckDB's memory limit.
   */
  public static Engine start(Path driverJar, Path folder, Jvm jvm, Path warehouse)
      throws IOException {
    String classPath = Jvm.locationOf(DuckDb.class) + File.pathSeparator + driverJar;
    // The driver unpacks its native library into the temporary folder, and is killed before it can
    // delete it.
    List<String> arguments =
        List.of(
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            classPath,
            "org.apache.spark.brigade.worker.DuckDbWorker");
    Engine engine = new PipedEngine(new ProcessBuilder(jvm.command(arguments)), folder);
    engine.run("SET memory_limit = '" + jvm.heap() + "ib'");
    for (Path database : subfolders(warehouse)) {
      String schema = database.getFileName().toString().replace(".db", "");
      engine.run("CREATE SCHEMA " + schema);
      for (Path table : subfolders(database)) {
        engine.run(
            "CREATE VIEW %s.%s AS SELECT * FROM read_parquet([%s])"
                .formatted(schema, table.getFileName(), fileList(table)));
      }
    }
    return engine;
  }

  private static List<Path> subfolders(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.filter(Files::isDirectory).toList();
    }
  }

  private static String fileList(Path table) throws IOException {
    return Folders.dataFiles(table).stream()
        .map(file -> "'" + file.toString().replace("'", "''") + "'")
        .collect(Collectors.joining(", "));
  }
}
