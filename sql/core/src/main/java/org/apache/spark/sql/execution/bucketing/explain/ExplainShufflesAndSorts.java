package org.apache.spark.sql.execution.bucketing.explain;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.scan.BucketNotes;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.bucketing.source.BucketSources;
import org.apache.spark.sql.execution.bucketing.write.ArrangeBucketsExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Gives each shuffle and sort above a bucketed table its cause. It runs after {@code
 * EnsureRequirements}, so it explains the plan that there is, and changes nothing else in it:
 *
 * <pre>
 * Exchange hashpartitioning(cast(id as bigint), 200), [cause: `orders`.`id` is int and …]
 * +- FileScan orders
 * </pre>
 */
public final class ExplainShufflesAndSorts extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (!conf().bucketingEnabled()) {
      blameSetting(plan, new BucketSources());
    }
    if (hasBucketedTable(plan)) {
      explain(plan, plan);
    }
    return plan;
  }

  /** With bucketing off the planner notes nothing on the scans, so the tables are found anew. */
  private static void blameSetting(SparkPlan plan, BucketSources sources) {
    for (ShuffleExchangeExec shuffle : Trees.collect(plan, ShuffleExchangeExec.class)) {
      if (shuffle.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
          && shuffle.outputPartitioning() instanceof Expression
          && !(shuffle.outputPartitioning() instanceof RangePartitioning)
          && Plans.existsInStage(shuffle.child(), node -> sources.at(node).isPresent())) {
        Causes.attach(
            shuffle,
            SQLConf.BUCKETING_ENABLED().key() + " is false, so no table is read in its buckets");
      }
    }
  }

  private static boolean hasBucketedTable(SparkPlan plan) {
    return plan instanceof ArrangeBucketsExec
        || BucketNotes.decisionOf(plan).isPresent()
        || Origins.inputs(plan).stream().anyMatch(ExplainShufflesAndSorts::hasBucketedTable);
  }

  private static void explain(SparkPlan plan, SparkPlan consumer) {
    if (plan instanceof ShuffleExchangeExec shuffle) {
      new ShuffleCause(shuffle, consumer).find().ifPresent(cause -> Causes.attach(plan, cause));
    } else if (plan instanceof SortExec sort && sort.sortOrder().nonEmpty()) {
      SortCause.find(sort, consumer).ifPresent(cause -> Causes.attach(plan, cause));
    }
    Plans.children(plan)
        .forEach(child -> explain(child, plan instanceof SortExec ? consumer : plan));
  }
}
