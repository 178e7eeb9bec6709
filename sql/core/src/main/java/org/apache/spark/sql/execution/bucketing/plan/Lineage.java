package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.brigade.Feed;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.shim.Trees;

/** A plan, seen as the ways by which an operator's keys come up through it without a shuffle. */
sealed interface Lineage
    permits Lineage.Lost, Lineage.Placed, Lineage.Through, MeetingLineage, ScanLineage {
  SparkPlan plan();

  /** The scans of bucketed tables that the keys lead to. */
  default Stream<ScanLineage> scans() {
    return Stream.empty();
  }

  /** What would flow into the stage under a target. Empty if nothing here is placed by it. */
  default List<Feed> feeds(Target target) {
    return List.of();
  }

  /** The plan, with its rows placed as asked. Called only where a feed can stay in place. */
  SparkPlan deliver(Request request);

  /** The keys cannot be followed into this plan. */
  record Lost(SparkPlan plan) implements Lineage {
    @Override
    public SparkPlan deliver(Request request) {
      throw new IllegalStateException("Nothing to deliver from " + plan.nodeName());
    }
  }

  /** An exchange, a finished stage or a cache: its partitioning is what it is. */
  record Placed(SparkPlan plan, Keys keys) implements Lineage {
    @Override
    public List<Feed> feeds(Target target) {
      return Placement.allOf(plan.outputPartitioning()).stream()
          .filter(have -> have.scheme().equals(target.scheme()) && target.isOn(keys, have.keys()))
          .limit(1)
          .<Feed>map(have -> new Feed.Placed(have.count(), PlanSizes.bytes(plan).orElse(0)))
          .toList();
    }

    @Override
    public SparkPlan deliver(Request request) {
      return request.otherwise().apply(plan);
    }
  }

  /** An operator that leaves the rows of one child in their partitions. */
  record Through(SparkPlan plan, int childIndex, Lineage child) implements Lineage {
    @Override
    public Stream<ScanLineage> scans() {
      return child.scans();
    }

    @Override
    public List<Feed> feeds(Target target) {
      return child.feeds(target);
    }

    @Override
    public SparkPlan deliver(Request request) {
      List<SparkPlan> children = new ArrayList<>(Interop.list(plan.children()));
      for (int i = 0; i < children.size(); i++) {
        children.set(
            i,
            i == childIndex ? child.deliver(request) : request.otherwise().apply(children.get(i)));
      }
      return Trees.withChildren(plan, children);
    }
  }
}
