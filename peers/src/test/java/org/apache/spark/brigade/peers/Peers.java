package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.brigade.engine.Downloads;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Jvm;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.spark.brigade.engine.PipedEngine;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Spark;
import org.apache.spark.brigade.engine.Trino;
import org.apache.spark.brigade.engine.TrinoRelease;

/**
 * The engines that all tests share, around one Hive 4.1 metastore. Each starts when a test first
 * asks for it and ends with this JVM. Their logs and tables stay in {@code target/engines}.
 */
final class Peers {
  static final Path BRIGADE_HOME = Path.of(System.getProperty("brigade.home"));

  private static final Path ROOT = Path.of(System.getProperty("brigade.root"));
  private static final Downloads DOWNLOADS = new Downloads(ROOT);

  private static Metastore metastore;
  private static Engine brigade;
  private static Engine stockSpark;
  private static Hive hive;
  private static Engine trino;

  private Peers() {}

  static Path emptyFolder(String name) throws IOException {
    return Folders.empty(ROOT.resolve("peers/target/engines").resolve(name));
  }

  static Metastore metastore() throws IOException {
    if (metastore == null) {
      metastore =
          new Metastore(
              Hive.CLASS_PATH, Hive4MetastoreServer.class.getName(), emptyFolder("metastore"));
    }
    return metastore;
  }

  static Engine brigade() throws IOException {
    if (brigade == null) {
      brigade = startSpark(BRIGADE_HOME, "brigade", hive4ClientSettings());
    }
    return brigade;
  }

  static Engine stockSpark() throws IOException {
    if (stockSpark == null) {
      stockSpark = startSpark(DOWNLOADS.stockSpark(), "stock-spark", hive4ClientSettings());
    }
    return stockSpark;
  }

  /** Runs a statement that must take slices, and returns its result. */
  static Result inSlices(Engine spark, Supplier<Result> statement) {
    spark.run("SET spark.sql.bucketing.alignment = slice");
    spark.run("SET spark.sql.leafNodeDefaultParallelism = 16");
    try {
      Result result = statement.get();
      assertThat(result.plan()).containsAnyOf("Slices: ", "sampledslicepartitioning");
      return result;
    } finally {
      spark.run("RESET spark.sql.bucketing.alignment");
      spark.run("RESET spark.sql.leafNodeDefaultParallelism");
    }
  }

  static Hive hive() throws IOException {
    if (hive == null) {
      hive = new Hive(emptyFolder("hive"), metastore());
    }
    return hive;
  }

  /** Trino 434. */
  static Engine trino() throws IOException {
    if (trino == null) {
      trino = startTrino(DOWNLOADS.trino(), "trino", metastore());
    }
    return trino;
  }

  /** Starts a {@link LocalSchemeRelay} to the shared metastore, which the caller must close. */
  static Metastore startRelay() throws IOException {
    return new Metastore(
        Hive.CLASS_PATH, LocalSchemeRelay.class.getName(), emptyFolder("relay"), metastore().uri());
  }

  /** Starts a Trino 476, which the caller must close. */
  static Engine startTrino476(Metastore relay) throws IOException {
    return startTrino(DOWNLOADS.laterTrino(), "trino-476", relay);
  }

  /** Two nodes, because a single one joins misplaced rows as if nothing were wrong. */
  private static Engine startTrino(TrinoRelease release, String name, Metastore catalog)
      throws IOException {
    Engine cluster = new Trino(release, emptyFolder(name), Jvm.quickStart("1g"), 2, catalog);
    cluster.run("SET SESSION join_distribution_type = 'PARTITIONED'");
    return cluster;
  }

  /** Starts a Spark for small tables, which it never broadcasts. */
  static PipedEngine startSpark(Path home, String name, Map<String, String> ownSettings)
      throws IOException {
    Map<String, String> settings = new HashMap<>(ownSettings);
    settings.put("spark.master", "local[2]");
    settings.put("spark.sql.autoBroadcastJoinThreshold", "-1");
    settings.put("spark.sql.shuffle.partitions", "3");
    return Spark.start(home, emptyFolder(name), Jvm.quickStart("1g"), settings);
  }

  static Map<String, String> hive4ClientSettings() throws IOException {
    String jars =
        Stream.of(Hive.CLASS_PATH.split(File.pathSeparator))
            .filter(entry -> entry.endsWith(".jar"))
            .map(jar -> "file:" + jar)
            .collect(Collectors.joining(","));
    Map<String, String> settings = new HashMap<>(metastore().sparkSettings());
    settings.put("spark.sql.hive.metastore.version", "4.1.0");
    settings.put("spark.sql.hive.metastore.jars", "path");
    settings.put("spark.sql.hive.metastore.jars.path", jars);
    return settings;
  }
}
