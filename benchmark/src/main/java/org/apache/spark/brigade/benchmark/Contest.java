package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Races more contestants than fit in memory at once. Those that work in a JVM's heap run first, and
 * the native ones after these have stopped. All answers are compared with stock Spark's.
 */
final class Contest {
  private final Testbed testbed;
  private final List<Workload> queries;
  private final List<Workload> writes;
  private final Map<String, Heat> heats = new HashMap<>();

  Contest(Testbed testbed, List<Workload> queries, List<Workload> writes) {
    this.testbed = testbed;
    this.queries = testbed.selection().filter(queries);
    this.writes = testbed.selection().filter(writes);
  }

  /** Runs the selected workloads on each lineup, once {@code prepare} has set up its sessions. */
  void run(Consumer<Lineup> prepare, Contestant... contestants) throws IOException {
    List<Contestant> entrants = Stream.of(contestants).filter(this::hasWork).toList();
    runTogether(prepare, entrants.stream().filter(entrant -> !entrant.isNative()));
    runTogether(prepare, entrants.stream().filter(Contestant::isNative));
  }

  /** Returns the heats of those of the workloads that were run. */
  List<Heat> heatsOf(List<Workload> workloads) {
    return workloads.stream()
        .map(workload -> heats.get(workload.name()))
        .filter(Objects::nonNull)
        .toList();
  }

  private boolean hasWork(Contestant contestant) {
    return contestant.reads(testbed.options().format())
        && (!queries.isEmpty() || (contestant.isSpark() && !writes.isEmpty()));
  }

  private void runTogether(Consumer<Lineup> prepare, Stream<Contestant> contestants)
      throws IOException {
    try (Lineup lineup =
        testbed.start(testbed.options().heap(), contestants.toArray(Contestant[]::new))) {
      prepare.accept(lineup);
      lineup.analyzeInTrino();
      race(lineup, queries);
      lineup.keepOnlySpark();
      race(lineup, writes);
    }
  }

  private void race(Lineup lineup, List<Workload> workloads) {
    if (lineup.isEmpty()) {
      return;
    }
    for (Workload workload : workloads) {
      heats.merge(workload.name(), lineup.time(workload), Heat::merge).checkAnswers();
    }
  }
}
