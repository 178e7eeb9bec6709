package org.apache.spark.sql.execution.bucketing.planner.plan;

import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.operator.ArrangeBucketsExec;
import org.apache.spark.sql.execution.bucketing.planner.source.BucketSources;

/**
 * Has scans and unions deliver the buckets that the operators above them can use. It runs right
 * before {@code EnsureRequirements}, which then shuffles and sorts only what is left.
 *
 * <p>From the top down, each join, aggregate, window and write traces its keys to the scans, weighs
 * the layouts that it finds there against a shuffle, and asks for the best:
 *
 * <pre>
 * Join a.k = u.k                       Join a.k = u.k, in hive1(k) into 8
 * :- Scan a (4 buckets)                :- BucketedScan a, 4 split to 8
 * +- Union u                     =&gt;    +- BucketUnion u
 *    :- Scan b (8 buckets)                :- BucketedScan b
 *    +- Scan c (unbucketed)               +- Scan c, to be shuffled
 * </pre>
 *
 * A scan whose buckets no operator uses claims no partitioning and keeps stock's splits. One
 * instance serves one query, and keeps its listings while adaptive execution plans it again.
 */
public final class AlignBuckets extends Rule<SparkPlan> {
  private final BucketSources sources = new BucketSources();

  @Override
  public SparkPlan apply(SparkPlan plan) {
    boolean bucketed =
        plan.exists(node -> node instanceof ArrangeBucketsExec || sources.at(node).isPresent());
    return bucketed && conf().bucketingEnabled()
        ? new BucketPlanner(plan, sources).planRoot(plan)
        : plan;
  }
}
