package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.brigade.engine.Comet;
import org.apache.spark.brigade.engine.Downloads;
import org.apache.spark.brigade.engine.DuckDb;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Jvm;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.spark.brigade.engine.Spark;
import org.apache.spark.brigade.engine.TableFormats;
import org.apache.spark.brigade.engine.Trino;

/** The metastore and warehouse of one run of the benchmark, and the means to start its engines. */
final class Testbed implements AutoCloseable {
  private static final Map<String, String> EXPERT_SETTINGS =
      Map.of(
          "spark.sql.bucketing.coalesceBucketsInJoin.enabled", "true",
          "spark.sql.legacy.bucketedTableScan.outputOrdering", "true",
          "spark.sql.requireAllClusterKeysForCoPartition", "false",
          "spark.sql.shuffle.partitions", Integer.toString(TableSpec.DEFAULT_BUCKETS));

  private final Options options;
  private final Selection selection;
  private final Path brigadeHome;
  private final Downloads downloads;
  private final Path folder;
  private final Metastore metastore;

  Testbed(Path root, Options options) throws IOException {
    this.options = options;
    selection = new Selection(options.only());
    brigadeHome = root.resolve("dist");
    downloads = new Downloads(root);
    folder = Folders.empty(root.resolve("benchmark/target/engines"));
    metastore = Metastore.bundledWith(brigadeHome, folder.resolve("metastore"));
  }

  Options options() {
    return options;
  }

  Selection selection() {
    return selection;
  }

  Downloads downloads() {
    return downloads;
  }

  Path warehouse() {
    return metastore.warehouse();
  }

  Path folderOf(String database) {
    return warehouse().resolve(database + ".db");
  }

  /** Starts fresh engines, so that no part inherits another's heap or caches. */
  Lineup start(String heap, Contestant... contestants) throws IOException {
    Lineup lineup = new Lineup(options, selection);
    for (Contestant contestant : List.of(contestants)) {
      lineup.add(contestant, startEngine(contestant, Jvm.fullSpeed(heap)));
    }
    return lineup;
  }

  /** Returns whether the contestant's kind of copy of a data set has been written in this run. */
  boolean holds(String dataSet, Contestant contestant) {
    return Files.exists(folderOf(contestant.storage().database(dataSet)));
  }

  /**
   * Writes the missing copies of a data set in JVMs of their own, so that no contestant is warmed
   * up by writing.
   */
  void load(String dataSet, List<TableSpec> tables, Contestant... writers) throws IOException {
    for (Contestant writer : writers) {
      if (!holds(dataSet, writer)) {
        try (Lineup lineup = start(options.heap(), writer)) {
          lineup.write(dataSet, tables);
        }
      }
    }
  }

  private Engine startEngine(Contestant contestant, Jvm jvm) throws IOException {
    Path own = Folders.empty(folder.resolve(contestant.id()));
    return switch (contestant) {
      case BRIGADE, BRIGADE_WITH_COMET -> startSpark(contestant, brigadeHome, own, jvm);
      case STOCK, STOCK_WITH_COMET, EXPERT, EXPERT_WITH_COMET, ICEBERG, DELTA ->
          startSpark(contestant, downloads.stockSpark(), own, jvm);
      case TRINO -> new Trino(downloads.trino(), own, jvm, 1, metastore);
      case DUCKDB -> DuckDb.start(downloads.duckDb(), own, jvm, metastore.warehouse());
    };
  }

  private Engine startSpark(Contestant contestant, Path home, Path own, Jvm jvm)
      throws IOException {
    Map<String, String> settings = new HashMap<>(metastore.sparkSettings());
    settings.put(
        "spark.hadoop.hive.exec.max.dynamic.partitions", Integer.toString(Integer.MAX_VALUE));
    if (contestant.storage() == Storage.NATIVE) {
      settings.putAll(EXPERT_SETTINGS);
    }
    if (contestant.usesComet()) {
      settings.putAll(Comet.settings(downloads.comet(), jvm.heap()));
    }
    if (contestant == Contestant.ICEBERG) {
      settings.putAll(TableFormats.iceberg(downloads.iceberg(), warehouse()));
    } else if (contestant == Contestant.DELTA) {
      settings.putAll(TableFormats.delta(downloads.delta()));
    }
    return Spark.start(home, own, jvm, settings);
  }

  @Override
  public void close() {
    metastore.close();
  }
}
