package org.apache.spark.sql.execution.bucketing.exec.scan;

import java.util.Optional;
import org.apache.spark.brigade.BucketLayout;

/** How the planner has decided to read a bucketed table, and why. EXPLAIN prints it. */
public sealed interface ScanDecision {
  /** The table's name, and the layout that is read, or else that of its next write. */
  record Table(String name, Optional<BucketLayout> layout) {}

  Table table();

  /** What bucket pruning has left, if the filter rules out any bucket. */
  Optional<String> selectedBuckets();

  /**
   * Stock's scan reads the table with its own splits.
   *
   * @param reason empty if no operator has asked for the buckets
   */
  record Unbucketed(Table table, Optional<String> reason, Optional<String> selectedBuckets)
      implements ScanDecision {}

  /**
   * Each task reads one bucket.
   *
   * @param whyNoOrder the reason, if the scan does not keep the order of its files
   * @param stockScan present where stock's bucketed scan does the same but for the order. It takes
   *     our place if no order is needed, so that plug-ins which speed it up go on doing so.
   */
  record Bucketed(
      Table table,
      String reason,
      Optional<String> selectedBuckets,
      Optional<String> whyNoOrder,
      Optional<NativeBuckets> stockScan)
      implements ScanDecision {
    public static final String ORDER_NOT_NEEDED = "no operator above needs it";

    /** For a canonical plan, in which only what decides the rows may differ. */
    public static final Bucketed UNEXPLAINED =
        new Bucketed(
            new Table("", Optional.empty()),
            "",
            Optional.empty(),
            Optional.empty(),
            Optional.empty());

    public Bucketed withoutOrder(String why) {
      return new Bucketed(
          table, reason, selectedBuckets, whyNoOrder.or(() -> Optional.of(why)), stockScan);
    }
  }
}
