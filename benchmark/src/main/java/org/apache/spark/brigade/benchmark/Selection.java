package org.apache.spark.brigade.benchmark;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The workloads that {@code --only} names, in any case. Without names, all are selected. */
final class Selection {
  private final List<String> names;
  private final Set<String> offered = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  Selection(List<String> names) {
    this.names = names;
  }

  boolean includes(String workload) {
    offered.add(workload);
    return names.isEmpty() || names.stream().anyMatch(workload::equalsIgnoreCase);
  }

  List<Workload> filter(List<Workload> workloads) {
    return workloads.stream().filter(workload -> includes(workload.name())).toList();
  }

  /** Returns the names that have matched no workload so far. */
  List<String> unmatched() {
    return names.stream().filter(name -> !offered.contains(name)).toList();
  }
}
