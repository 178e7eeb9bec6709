package org.apache.spark.sql.execution.bucketing.planner.fusion;

import java.util.Optional;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.aggregate.FusedSortAggregateExec;
import org.apache.spark.sql.execution.bucketing.exec.operator.Orders;
import org.apache.spark.sql.execution.bucketing.exec.sort.PartialSortExec;
import org.apache.spark.sql.execution.bucketing.spark.Plans;

/**
 * Removes or shortens the sort above an aggregate that, now that it is fused, keeps its input's
 * order.
 *
 * <pre>
 * Sort [k]                    =&gt;   FusedSortAggregate by k
 * +- FusedSortAggregate by k
 * </pre>
 */
record DropNeedlessSort() implements Fusion {
  @Override
  public Optional<SparkPlan> fuse(SparkPlan plan) {
    if (!(plan instanceof SortExec sort)
        || sort.global()
        || !Plans.existsInStage(sort, FusedSortAggregateExec.class::isInstance)) {
      return Optional.empty();
    }
    int sorted = Orders.sortedPrefix(sort.child(), sort.sortOrder());
    if (sorted == sort.sortOrder().size()) {
      return Optional.of(sort.child());
    }
    return sorted == 0
        ? Optional.empty()
        : Optional.of(new PartialSortExec(sort.sortOrder(), sorted, sort.child(), false));
  }
}
