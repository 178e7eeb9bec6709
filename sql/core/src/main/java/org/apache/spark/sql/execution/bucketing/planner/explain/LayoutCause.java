package org.apache.spark.sql.execution.bucketing.planner.explain;

import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.Alignment;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.operator.ArrangeBucketsExec;
import org.apache.spark.sql.execution.bucketing.exec.scan.ScanDecision;
import org.apache.spark.sql.execution.bucketing.planner.plan.AlignedJoins;
import org.apache.spark.sql.execution.bucketing.planner.plan.Mismatch;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.bucketing.table.listing.Directory;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Works out why a table is shuffled although its bucket columns reach the operator as they are
 * stored. Either the planner has noted a reason on the scan, or the operator needs other buckets.
 *
 * @param wanted the partitioning that the operator gets
 * @param consumer the operator that has asked for the shuffle
 */
record LayoutCause(Origin origin, Partitioning wanted, SparkPlan input, SparkPlan consumer) {
  String describe() {
    Optional<BucketLayout> layout = origin.layout();
    Optional<Placement> needed = Placement.allOf(wanted).stream().findFirst();
    if (layout.isEmpty() || needed.isEmpty()) {
      return ofPlanner()
          .orElse(
              layout.isEmpty()
                  ? origin.table()
                      + " is no longer clustered, and its old partitions are not bucketed by these keys"
                  : origin.table() + " is not in the buckets that the operator above needs");
    }
    Optional<String> mismatch = mismatch(layout.get(), needed.get());
    // For a write the planner only notes that it has found no count to weigh against the shuffle.
    return mismatch
        .filter(any -> consumer instanceof ArrangeBucketsExec)
        .or(this::ofPlanner)
        .or(this::ofSetting)
        .or(() -> mismatch.filter(any -> !hasOlderFiles()))
        .orElse(
            origin.scan() instanceof ScanDecision.Unbucketed
                ? "the files of %s are not yet in its layout %s; run REBUCKET TABLE"
                    .formatted(origin.table(), layout.get().withOrderPrefix(0))
                : otherBuckets(layout.get(), needed.get()));
  }

  /**
   * An operator that takes any hash would have used the table's buckets, or noted why not. So the
   * files do not have them yet.
   */
  private boolean hasOlderFiles() {
    return origin.scan() instanceof ScanDecision.Unbucketed
        && !AlignedJoins.isAligned(consumer)
        && Plans.requiredDistributions(consumer).stream()
            .anyMatch(ClusteredDistribution.class::isInstance);
  }

  private Optional<String> ofPlanner() {
    return origin.scan() instanceof ScanDecision.Unbucketed unused
        ? unused.reason().map(this::withTable)
        : Optional.empty();
  }

  /** A reason that is written for the line of a scan may not name its table. */
  private String withTable(String reason) {
    String table = origin.table();
    if (reason.endsWith(Directory.NOT_BUCKETED)) {
      return table + " has files that were written without buckets; run REBUCKET TABLE";
    }
    return reason.contains(table) ? reason : table + " is not read in its buckets: " + reason;
  }

  private Optional<String> ofSetting() {
    return Plans.requiredDistributions(consumer).stream()
        .filter(
            required ->
                required instanceof ClusteredDistribution clustered
                    && clustered.requireAllClusterKeys()
                    && clustered.clustering().size() > origin.bucketColumns().size())
        .findFirst()
        .map(
            any ->
                "%s is true, and the operator above has more keys than %s is bucketed by"
                    .formatted(
                        SQLConf.REQUIRE_ALL_CLUSTER_KEYS_FOR_DISTRIBUTION().key(), origin.table()));
  }

  /** Empty if files in the layout can be read in the needed buckets. */
  private Optional<String> mismatch(BucketLayout layout, Placement needed) {
    List<Expression> stored =
        origin.bucketKeys().stream().<Expression>map(Origin.Key::column).toList();
    if (!Alignment.exists(layout.count(), needed.count())) {
      return Optional.of(otherBuckets(layout, needed));
    }
    return Mismatch.find(
            Names.ofKeys(stored, input, origin),
            HashScheme.of(layout.hash(), stored.stream().map(KeyTypes::declared).toList()),
            Names.ofKeys(needed.keys(), input, origin),
            needed.scheme())
        .map(
            found ->
                found == Mismatch.TYPES
                    ? "%s hashes its key as %s, and the operator above as another type; give the keys one type"
                        .formatted(origin.table(), Mismatch.declaredTypes(stored))
                    : otherBuckets(layout, needed));
  }

  private String otherBuckets(BucketLayout layout, Placement needed) {
    return "%s has the layout %s, and the operator above needs %s%s into %d"
        .formatted(
            origin.table(),
            layout.withOrderPrefix(0),
            needed.scheme(),
            Names.ofKeys(needed.keys(), input, origin),
            needed.count());
  }
}
