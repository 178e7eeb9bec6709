package org.apache.spark.brigade.engine;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A thrift Hive metastore on loopback, with its database and warehouse in one folder. */
public final class Metastore implements AutoCloseable {
  /** What a server prints once it listens. */
  public static final String READY = "The metastore is listening";

  private final ChildProcess process;
  private final int port;
  private final Path warehouse;

  /**
   * The main class is given the port and any further arguments, and finds its settings among the
   * system properties.
   */
  public Metastore(String classPath, String mainClass, Path folder, String... further)
      throws IOException {
    port = Loopback.freePort();
    warehouse = Files.createDirectories(folder.resolve("warehouse"));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-Ddatanucleus.schema.autoCreateAll=true",
                "-Dhive.metastore.schema.verification=false",
                "-Dhive.metastore.warehouse.dir=file:" + warehouse,
                "-cp",
                classPath,
                mainClass,
                Integer.toString(port)));
    arguments.addAll(List.of(further));
    process =
        ChildProcess.server(new ProcessBuilder(Jvm.quickStart("1g").command(arguments)), folder);
    process.awaitLog(READY);
  }

  /** Starts the Hive 2.3 metastore whose jars come with Spark. */
  public static Metastore bundledWith(Path sparkHome, Path folder) throws IOException {
    String classPath =
        Jvm.locationOf(Metastore.class) + File.pathSeparator + sparkHome.resolve("jars/*");
    return new Metastore(classPath, "org.apache.spark.brigade.worker.Hive2MetastoreServer", folder);
  }

  public String uri() {
    return "thrift://" + Loopback.HOST + ":" + port;
  }

  public Path warehouse() {
    return warehouse;
  }

  public Map<String, String> sparkSettings() {
    return Map.of(
        "spark.hadoop.hive.metastore.uris", uri(), "spark.sql.warehouse.dir", "file:" + warehouse);
  }

  @Override
  public void close() {
    process.close();
  }
}
