package org.apache.spark.brigade.upstream.queries;

import java.util.ArrayList;
import java.util.List;

/** The counts of a run. */
record Tally(List<Outcome> outcomes) {
  List<Outcome> with(Verdict verdict) {
    return outcomes.stream().filter(outcome -> outcome.verdict() == verdict).toList();
  }

  /** The share of the compared queries that have the feature. */
  double share(Feature feature) {
    return (double) count(feature) / compared().size();
  }

  List<Outcome> compared() {
    return outcomes.stream().filter(outcome -> outcome.verdict().isCompared()).toList();
  }

  private long count(Feature feature) {
    return compared().stream().filter(outcome -> outcome.features().contains(feature)).count();
  }

  @Override
  public String toString() {
    List<String> lines = new ArrayList<>();
    lines.add(outcomes.size() + " queries");
    for (Verdict verdict : Verdict.values()) {
      List<Outcome> those = with(verdict);
      if (!those.isEmpty()) {
        lines.add("%6d %s".formatted(those.size(), verdict.description));
      }
      if (verdict == Verdict.ORDER_DEPENDENT || verdict == Verdict.DIFFERENT) {
        those.forEach(outcome -> lines.add("         " + outcome.name()));
      }
    }
    lines.add("  Of the %d that were compared:".formatted(compared().size()));
    for (Feature feature : Feature.values()) {
      lines.add("%6d %s".formatted(count(feature), feature.description));
    }
    return String.join("\n", lines);
  }
}
