package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.brigade.Feed;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * A join or a union: partition i is made of partition i of every child, so all must be placed
 * alike. A child that cannot be is shuffled, alone.
 *
 * @param keys the keys in each child
 */
record MeetingLineage(SparkPlan plan, List<Keys> keys, List<Lineage> children) implements Lineage {
  @Override
  public Stream<ScanLineage> scans() {
    return children.stream().flatMap(Lineage::scans);
  }

  @Override
  public List<Feed> feeds(Target target) {
    List<Feed> feeds = new ArrayList<>();
    List<SparkPlan> loose = new ArrayList<>();
    for (Lineage child : children) {
      if (!feeds.addAll(child.feeds(target))) {
        loose.add(child.plan());
      }
    }
    if (!feeds.isEmpty()) {
      // A side of unknown size is taken to be as large as the others.
      double known = feeds.stream().mapToDouble(Feed::bytes).sum();
      loose.forEach(side -> feeds.add(new Feed.Loose(PlanSizes.bytes(side).orElse(known))));
    }
    return feeds;
  }

  @Override
  public SparkPlan deliver(Request request) {
    List<Placement> placements =
        keys.stream().map(each -> request.target().placement(each, request.count())).toList();
    List<SparkPlan> delivered = new ArrayList<>();
    for (int i = 0; i < children.size(); i++) {
      delivered.add(redirect(request.deliverOrLeave(children.get(i)), placements.get(i)));
    }
    return plan instanceof UnionExec
        ? Trees.inPlaceOf(plan, BucketUnions.of(delivered, placements.get(0)))
        : AlignedJoins.of(plan, delivered, placements);
  }

  /** A repartition right below would only be shuffled again, so it goes to the buckets at once. */
  private static SparkPlan redirect(SparkPlan child, Placement placement) {
    if (child instanceof ShuffleExchangeExec shuffle
        && shuffle.outputPartitioning() instanceof HashPartitioning
        && !placement.isGuaranteedBy(shuffle.outputPartitioning())) {
      return Trees.inPlaceOf(
          shuffle,
          shuffle.copy(
              placement.partitioning(),
              shuffle.child(),
              shuffle.shuffleOrigin(),
              shuffle.advisoryPartitionSize()));
    }
    return child;
  }
}
