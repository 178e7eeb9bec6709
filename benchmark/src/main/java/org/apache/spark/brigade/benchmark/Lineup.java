package org.apache.spark.brigade.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Result;

/** Running contestants, which take turns so that a drift in the machine's speed hits all alike. */
final class Lineup implements AutoCloseable {
  private final Map<Contestant, Engine> engines = new EnumMap<>(Contestant.class);
  private final Options options;
  private final Selection selection;

  Lineup(Options options, Selection selection) {
    this.options = options;
    this.selection = selection;
  }

  void add(Contestant contestant, Engine engine) {
    engines.put(contestant, engine);
  }

  Engine engine(Contestant contestant) {
    return Objects.requireNonNull(engines.get(contestant), contestant::label);
  }

  boolean isEmpty() {
    return engines.isEmpty();
  }

  /** Stops the engines that take no part in writes. */
  void keepOnlySpark() {
    for (Contestant contestant : List.copyOf(engines.keySet())) {
      if (!contestant.isSpark()) {
        engine(contestant).close();
        engines.remove(contestant);
      }
    }
  }

  /**
   * Makes every engine join as it would if both sides were too large to broadcast. DuckDB runs in
   * one process, and has no such choice.
   */
  void forbidBroadcasts() {
    engines.forEach(
        (contestant, engine) -> {
          if (contestant.isSpark()) {
            engine.run("SET spark.sql.autoBroadcastJoinThreshold = -1");
          } else if (contestant == Contestant.TRINO) {
            engine.run("SET SESSION join_distribution_type = 'PARTITIONED'");
          }
        });
  }

  /** Has each contestant write its own kind of copy of a data set. */
  void write(String dataSet, List<TableSpec> tables) {
    engines.forEach(
        (contestant, engine) -> {
          Storage storage = contestant.storage();
          System.err.println("Loading " + storage.database(dataSet));
          engine.run("CREATE DATABASE " + storage.database(dataSet));
          engine.run("USE " + storage.database(dataSet));
          tables.forEach(table -> engine.run(storage.createTable(table, options.format())));
        });
  }

  /** Points each contestant at its copy of a data set. */
  void use(String dataSet) {
    engines.forEach(
        (contestant, engine) -> engine.run("USE " + contestant.storage().database(dataSet)));
  }

  /** Trino orders its joins by statistics, where Spark goes by file sizes. */
  void analyzeInTrino() {
    Engine trino = engines.get(Contestant.TRINO);
    if (trino != null) {
      trino.run("SHOW TABLES").column("Table").forEach(table -> trino.run("ANALYZE " + table));
    }
  }

  /** Races those of the workloads that are selected. */
  List<Heat> race(List<Workload> workloads) {
    return selection.filter(workloads).stream().map(this::race).toList();
  }

  /** Runs a workload on every contestant, and throws unless all runs give one answer. */
  Heat race(Workload workload) {
    Heat heat = time(workload);
    heat.checkAnswers();
    return heat;
  }

  /** Runs a workload on every contestant, and leaves the answers for the caller to check. */
  Heat time(Workload workload) {
    System.err.println("Running " + workload.name());
    return repeat(workload, options.repetitions());
  }

  /** Each round begins with another contestant, as one inherits the background work of the last. */
  Heat repeat(Workload workload, int rounds) {
    Map<Contestant, List<Result>> results = new EnumMap<>(Contestant.class);
    List<Contestant> order = new ArrayList<>(engines.keySet());
    for (int round = 0; round < rounds; round++) {
      for (Contestant contestant : order) {
        results
            .computeIfAbsent(contestant, any -> new ArrayList<>())
            .add(workload.action().apply(contestant, engine(contestant)));
      }
      Collections.rotate(order, 1);
    }
    Map<Contestant, Runs> runs = new EnumMap<>(Contestant.class);
    results.forEach((contestant, all) -> runs.put(contestant, new Runs(all)));
    return new Heat(workload.name(), runs);
  }

  /** Runs a statement on every engine. */
  void run(String sql) {
    engines.values().forEach(engine -> engine.run(sql));
  }

  @Override
  public void close() {
    engines.values().forEach(Engine::close);
  }
}
