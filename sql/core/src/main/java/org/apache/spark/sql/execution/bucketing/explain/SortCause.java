package org.apache.spark.sql.execution.bucketing.explain;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.bucketing.scan.ScanDecision;

/** Works out why an operator's input is sorted. */
final class SortCause {
  private SortCause() {}

  /** Empty if the sort has nothing to do with buckets. */
  static Optional<String> find(SortExec sort) {
    SortOrder first = sort.sortOrder().head();
    List<Origin> origins = Origins.below(sort.child(), List.of(first.child()));
    if (origins.isEmpty()) {
      return Optional.empty();
    } else if (sort.global()) {
      return Optional.of("ORDER BY sorts across all buckets");
    }
    Optional<Origin> inStage =
        origins.stream()
            .filter(origin -> origin.obstacle().isEmpty())
            .max(Comparator.comparing(origin -> !origin.keys().isEmpty()));
    return inStage
        .flatMap(origin -> from(origin, first))
        .or(
            () ->
                Optional.of(
                    inStage.isEmpty()
                            && origins.stream()
                                .anyMatch(origin -> origin.isBehind(Origin.Obstacle.SHUFFLE))
                        ? "its input is shuffled"
                        : "an operator below does not keep the order of the files"));
  }

  /** Empty if the table's files have the order. */
  private static Optional<String> from(Origin origin, SortOrder wanted) {
    String table = origin.table();
    if (!(origin.scan() instanceof ScanDecision.Bucketed scan)) {
      return Optional.of(table + " is not read in its buckets");
    }
    List<BucketLayout.SortColumn> order =
        scan.table().layout().map(BucketLayout::order).orElse(List.of());
    if (order.isEmpty()) {
      return Optional.of(
          "the files of %s are not sorted; give it SORTED BY, and run REBUCKET TABLE"
              .formatted(table));
    }
    BucketLayout.SortColumn stored = order.get(0);
    if (origin.keyFrom(stored.column().name()).filter(key -> key.function().isEmpty()).isEmpty()
        || !stored.direction().name().equals(wanted.direction().sql())
        || !wanted.nullOrdering().equals(wanted.direction().defaultNullOrdering())) {
      return Optional.of(
          "%s is sorted by (%s %s), and the operator above needs (%s)"
              .formatted(table, stored.column().name(), stored.direction(), Names.of(wanted)));
    }
    return scan.whyNoOrder()
        .filter(reason -> !reason.equals(ScanDecision.Bucketed.ORDER_NOT_NEEDED));
  }
}
