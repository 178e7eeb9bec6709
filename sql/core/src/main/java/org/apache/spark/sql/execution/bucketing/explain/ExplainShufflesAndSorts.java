package org.apache.spark.sql.execution.bucketing.explain;

import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.scan.BucketNotes;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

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
    if (readsBucketedTable(plan)) {
      explain(plan, plan);
    }
    return plan;
  }

  private static boolean readsBucketedTable(SparkPlan plan) {
    return BucketNotes.decisionOf(plan).isPresent()
        || Origins.inputs(plan).stream().anyMatch(ExplainShufflesAndSorts::readsBucketedTable);
  }

  private static void explain(SparkPlan plan, SparkPlan consumer) {
    if (plan instanceof ShuffleExchangeExec shuffle) {
      new ShuffleCause(shuffle, consumer).find().ifPresent(cause -> Causes.attach(plan, cause));
    } else if (plan instanceof SortExec sort && sort.sortOrder().nonEmpty()) {
      SortCause.find(sort).ifPresent(cause -> Causes.attach(plan, cause));
    }
    Plans.children(plan)
        .forEach(child -> explain(child, plan instanceof SortExec ? consumer : plan));
  }
}
