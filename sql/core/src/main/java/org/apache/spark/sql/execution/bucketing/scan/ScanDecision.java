package org.apache.spark.sql.execution.bucketing.scan;

import java.util.Optional;

/** How the planner has decided to read a bucketed table, and why. EXPLAIN prints it. */
public sealed interface ScanDecision {
  /** What bucket pruning has left, if the filter rules out any bucket. */
  Optional<String> selectedBuckets();

  /** Stock's scan reads the table with its own splits. */
  record Unbucketed(String reason, Optional<String> selectedBuckets) implements ScanDecision {}

  /**
   * Each task reads one bucket.
   *
   * @param whyNoOrder the reason, if the scan does not keep the order of its files
   * @param stockScan present where stock's bucketed scan does the same but for the order. It takes
   *     our place if no order is needed, so that plug-ins which speed it up go on doing so.
   */
  record Bucketed(
      String reason,
      Optional<String> selectedBuckets,
      Optional<String> whyNoOrder,
      Optional<NativeBuckets> stockScan)
      implements ScanDecision {
    /** For a canonical plan, in which only what decides the rows may differ. */
    public static final Bucketed UNEXPLAINED =
        new Bucketed("", Optional.empty(), Optional.empty(), Optional.empty());

    public Bucketed withoutOrder(String why) {
      return new Bucketed(
          reason, selectedBuckets, whyNoOrder.or(() -> Optional.of(why)), stockScan);
    }
  }
}
