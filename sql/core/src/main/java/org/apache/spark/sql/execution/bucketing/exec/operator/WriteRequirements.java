package org.apache.spark.sql.execution.bucketing.exec.operator;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.BucketDistribution;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.bucketing.SampledSliceDistribution;
import org.apache.spark.sql.catalyst.bucketing.SampledSlicePartitioning;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.bucketing.spark.Trees;
import scala.collection.immutable.Seq;

/** What {@link ArrangeBucketsExec} requires of its child. */
final class WriteRequirements {
  private WriteRequirements() {}

  static Distribution distribution(ArrangeBucketsExec rows) {
    if (rows.buckets().isEmpty()) {
      return UnspecifiedDistribution$.MODULE$;
    } else if (rows.buckets().get() instanceof SampledSlicePartitioning sampled) {
      return new SampledSliceDistribution(sampled);
    }
    Placement placement = Placement.allOf((Partitioning) rows.buckets().get()).get(0);
    int tasks = rows.tasks().isDefined() ? (Integer) rows.tasks().get() : placement.tasks();
    return new BucketDistribution(placement, List.copyOf(Interop.list(rows.spreadBy())), tasks);
  }

  /**
   * The order that a write's rows need. A task with one bucket need not sort by the bucket, and a
   * single sort column then allows a radix sort.
   */
  static Seq<SortOrder> ordering(ArrangeBucketsExec rows) {
    List<SortOrder> order = new ArrayList<>();
    Interop.list(rows.spreadBy()).forEach(column -> order.add(Trees.ascending(column)));
    if (distribution(rows) instanceof BucketDistribution buckets && buckets.gathersBuckets()) {
      order.add(Trees.ascending(buckets.placement().bucket()));
    }
    order.addAll(Interop.list(rows.order()));
    return Interop.seq(order);
  }
}
