package org.apache.spark.sql.execution.bucketing.plan;

import java.util.function.UnaryOperator;
import org.apache.spark.brigade.AlignmentMode;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * What an operator has decided to ask of the plan below it.
 *
 * @param mergeBytes the memory that each scan may hold in open readers; negative if no scan may
 *     keep an order at all
 * @param otherwise plans the parts that cannot deliver, and will be shuffled
 */
record Request(
    Target target,
    int count,
    AlignmentMode mode,
    long mergeBytes,
    UnaryOperator<SparkPlan> otherwise) {

  SparkPlan deliverOrLeave(Lineage lineage) {
    boolean serves =
        lineage.feeds(target).stream().anyMatch(feed -> feed.staysInPlace(mode, count));
    return serves ? lineage.deliver(this) : otherwise.apply(lineage.plan());
  }
}
