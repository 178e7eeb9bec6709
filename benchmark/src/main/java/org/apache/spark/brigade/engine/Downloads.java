package org.apache.spark.brigade.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Installs the engines that are not on a class path of ours, once, in the repository's {@code
 * work/}.
 */
public final class Downloads {
  private static final String TRINO_VERSION = "434";
  private static final String LATER_TRINO_VERSION = "476";
  private static final String COMET_VERSION = "1.2.0";
  private static final String DUCKDB_VERSION = "2.0.0.1";

  private static final String ICEBERG_VERSION = "1.12.0";
  private static final String DELTA_VERSION = "4.4.1";

  private final Path root;

  public Downloads(Path root) {
    this.root = root;
  }

  /** The Spark that the distribution is built from, unpatched. */
  public Path stockSpark() throws IOException {
    String base = run(script("fetch-base"), root.resolve("work/base").toString());
    return install(
        "stock-" + Path.of(base).getFileName(),
        home -> run(script("lay-out-base"), base, home.toString()));
  }

  /** Trino 434 runs on Java 17, as Spark and Hive do. */
  public TrinoRelease trino() throws IOException {
    // The package suits any platform, but the solver wants a JDK for it, which some platforms lack.
    Path prefix =
        install(
            "trino-" + TRINO_VERSION,
            home ->
                run(
                    "micromamba",
                    "create",
                    "--yes",
                    "--quiet",
                    "--no-deps",
                    "--platform=linux-64",
                    "--channel=conda-forge",
                    "--prefix=" + home,
                    "trino-server=" + TRINO_VERSION));
    return new TrinoRelease(
        prefix.resolve("opt/trino-server"), Jvm.OWN_HOME, List.of("hive.metastore-timeout=2m"));
  }

  /**
   * Trino 476 needs Java 24 or later. Its Hive plug-in is published without Hadoop, so it has only
   * Trino's own local file system, whose locations begin with {@code local:///}.
   */
  public TrinoRelease laterTrino() throws IOException {
    Path javaHome = Jdks.atLeast(24, "TRINO_JAVA_HOME");
    return new TrinoRelease(
        install("trino-" + LATER_TRINO_VERSION, this::unpackLaterTrino),
        javaHome,
        List.of(
            "fs.native-local.enabled=true",
            "hive.metastore.thrift.client.read-timeout=2m",
            "local.location=/"));
  }

  /** The tests of a release of Spark SQL, with the TPC-DS queries. */
  public Path sparkSqlTests(String version) throws IOException {
    return jar(
        "spark-sql-tests-" + version, "org.apache.spark:spark-sql_2.13:" + version + ":jar:tests");
  }

  public Path comet() throws IOException {
    return jar(
        "comet-" + COMET_VERSION,
        "org.apache.datafusion:comet-spark-spark4.1_2.13:" + COMET_VERSION);
  }

  public Path iceberg() throws IOException {
    return jar(
        "iceberg-" + ICEBERG_VERSION,
        "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:" + ICEBERG_VERSION);
  }

  /** The folder of its jars. */
  public Path delta() throws IOException {
    return install(
        "delta-" + DELTA_VERSION,
        home -> {
          for (String part :
              List.of(
                  "spark_4.1_2.13",
                  "storage",
                  "kernel-api",
                  "kernel-defaults",
                  "kernel-unitycatalog")) {
            fetch("io.delta:delta-" + part + ":" + DELTA_VERSION, home);
          }
        });
  }

  /** The JDBC driver, which holds the whole engine. */
  public Path duckDb() throws IOException {
    return jar("duckdb-" + DUCKDB_VERSION, "org.duckdb:duckdb_jdbc:" + DUCKDB_VERSION);
  }

  private Path jar(String name, String coordinates) throws IOException {
    try (Stream<Path> jars = Files.list(install(name, home -> fetch(coordinates, home)))) {
      return jars.findFirst().orElseThrow();
    }
  }

  private void unpackLaterTrino(Path home) throws IOException {
    Path server = fetchLaterTrino("trino-server-core", "tar.gz", home);
    run("tar", "-xzf", server.toString(), "-C", home.toString(), "--strip-components=1");
    Files.delete(server);

    Path plugin = fetchLaterTrino("trino-hive", "zip", home);
    Path hive = Files.createDirectories(home.resolve("plugin/hive"));
    try (FileSystem zip = FileSystems.newFileSystem(plugin);
        Stream<Path> jars = Files.list(zip.getPath("trino-hive-" + LATER_TRINO_VERSION))) {
      for (Path jar : jars.toList()) {
        Files.copy(jar, hive.resolve(jar.getFileName().toString()));
      }
    }
    Files.delete(plugin);
  }

  private Path fetchLaterTrino(String artifact, String type, Path folder) throws IOException {
    fetch("io.trino:%s:%s:%s".formatted(artifact, LATER_TRINO_VERSION, type), folder);
    return folder.resolve("%s-%s.%s".formatted(artifact, LATER_TRINO_VERSION, type));
  }

  /** Has Maven copy an artifact into the folder, so that its mirrors and its cache are used. */
  private void fetch(String coordinates, Path folder) throws IOException {
    run(
        script("mvn"),
        "--quiet",
        "--non-recursive",
        "dependency:copy",
        "-Dartifact=" + coordinates,
        "-DoutputDirectory=" + folder);
  }

  private Path install(String name, Installer installer) throws IOException {
    Path folder = root.resolve("work/engines").resolve(name);
    Path home = folder.resolve("home");
    Path complete = folder.resolve("complete");
    if (!Files.exists(complete)) {
      Folders.empty(folder);
      installer.create(home);
      Files.createFile(complete);
    }
    return home;
  }

  private String script(String name) {
    return root.resolve("build").resolve(name).toString();
  }

  private static String run(String... command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(List.of(command) + " failed: " + output);
    }
    return output;
  }

  private interface Installer {
    void create(Path home) throws IOException;
  }
}
