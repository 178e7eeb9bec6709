package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.operator.BucketUnionExec;
import org.apache.spark.sql.execution.bucketing.operator.PartialSortExec;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Trees;

/**
 * Fits the order that {@link AlignBuckets} offered to what {@code EnsureRequirements} found a use
 * for. Scans and unions stop merging by columns that nobody needs, and a sort whose input is
 * already sorted by its first columns only sorts within runs:
 *
 * <pre>
 * Sort [k, loc]                             PartialSort [k, loc], 1
 * +- BucketedScan, by k and ts       =&gt;     +- BucketedScan, by k
 * </pre>
 */
public final class TrimBucketOrder extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.exists(node -> node instanceof BucketedScanExec) ? trim(plan, 0) : plan;
  }

  /** {@code needed} is the number of the plan's sort columns that its parent relies on. */
  private static SparkPlan trim(SparkPlan plan, int needed) {
    if (plan instanceof BucketedScanExec scan) {
      return trimScan(scan, needed);
    } else if (plan instanceof BucketUnionExec union) {
      return trimUnion(union, needed);
    } else if (plan instanceof SortExec sort) {
      return trimSort(sort);
    }
    int passedOn = Math.min(needed, plan.outputOrdering().size());
    List<SparkPlan> children = new ArrayList<>();
    for (int i = 0; i < plan.children().size(); i++) {
      SparkPlan child = plan.children().apply(i);
      int own = plan.requiredChildOrdering().apply(i).size();
      if (FuseBucketOperators.isSortedAggregate(plan)) {
        children.add(child.mapChildren(input -> trim(input, groupingKeys(child))));
      } else {
        children.add(trim(child, Math.max(own, passedOn)));
      }
    }
    return Trees.withChildren(plan, children);
  }

  private static int groupingKeys(SparkPlan aggregate) {
    return ((BaseAggregateExec) aggregate).groupingExpressions().size();
  }

  private static SparkPlan trimScan(BucketedScanExec scan, int needed) {
    Optional<FileSourceScanExec> stock = PlainScans.stockScan(scan).filter(any -> needed == 0);
    if (stock.isPresent()) {
      return Trees.inPlaceOf(scan, stock.get());
    } else if (needed >= scan.outputOrdering().size() || scan.read().isOrderFree()) {
      return scan;
    }
    return Trees.inPlaceOf(scan, scan.withRead(scan.read().withOrderPrefix(needed)));
  }

  private static SparkPlan trimUnion(BucketUnionExec union, int needed) {
    int length = Math.min(needed, union.layout().order().size());
    List<SparkPlan> branches = new ArrayList<>();
    for (SparkPlan branch : Interop.list(union.children())) {
      boolean sortedForUs = branch instanceof SortExec && branch.logicalLink().isEmpty();
      branches.add(trim(sortedForUs && length == 0 ? branch.children().head() : branch, length));
    }
    return Trees.inPlaceOf(
        union,
        new BucketUnionExec(
            union.layout().withOrderPrefix(length), union.count(), Interop.seq(branches), false));
  }

  private static SparkPlan trimSort(SortExec sort) {
    int sorted = Orders.sortedPrefix(sort.child(), sort.sortOrder());
    SparkPlan child = trim(sort.child(), sorted);
    if (sorted > 0
        && sorted < sort.sortOrder().size()
        && !sort.global()
        && Orders.isFedByBuckets(child)) {
      return Trees.inPlaceOf(sort, new PartialSortExec(sort.sortOrder(), sorted, child, false));
    }
    return Trees.withChildren(sort, List.of(child));
  }
}
