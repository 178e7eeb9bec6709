package org.apache.spark.sql.execution.bucketing.plan;

import java.util.function.UnaryOperator;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.source.ScanTerms;

/**
 * The buckets in which the planner has decided to run an operator and the plan below it.
 *
 * @param planElsewhere plans a child that is shuffled or broadcast, and so runs in another stage
 */
record StageLayout(
    BucketKeys keys,
    int count,
    ScanTerms terms,
    Capacity capacity,
    UnaryOperator<SparkPlan> planElsewhere) {
  /** Returns the path's plan in these buckets, or left to be shuffled if all its input must be. */
  SparkPlan plan(KeyPath path) {
    return path.staysInPlace(keys, terms.mode(), count)
        ? path.inBuckets(this)
        : planElsewhere.apply(path.plan());
  }
}
