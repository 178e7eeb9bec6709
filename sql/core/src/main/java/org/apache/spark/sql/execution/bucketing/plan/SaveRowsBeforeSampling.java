package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import scala.Option;

/**
 * A range exchange runs the stage below it twice, first for a sample. With stock's shuffles gone
 * that stage reaches down to the files, so where it may drop most rows we shuffle those left:
 *
 * <pre>
 * Exchange, by range              Exchange, by range
 * +- Aggregate            =&gt;      +- Exchange, round robin
 *    +- BucketedScan                 +- Aggregate
 *                                       +- BucketedScan
 * </pre>
 */
public final class SaveRowsBeforeSampling extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.exists(node -> node instanceof BucketedScanExec) ? save(plan) : plan;
  }

  private SparkPlan save(SparkPlan original) {
    SparkPlan plan = original.mapChildren(this::save);
    if (!(plan instanceof ShuffleExchangeExec exchange
        && exchange.outputPartitioning() instanceof RangePartitioning range
        && range.numPartitions() > 1)) {
      return plan;
    }
    SparkPlan stage = exchange.child();
    if (!Orders.isFedByBuckets(stage)
        || !Plans.existsInStage(stage, SaveRowsBeforeSampling::mayDropMostRows)
        || PlanSizes.bytes(stage).orElse(Double.MAX_VALUE) < CountChooser.SMALL_BYTES) {
      return plan;
    }
    int tasks = Math.min(stage.outputPartitioning().numPartitions(), range.numPartitions());
    SparkPlan saved =
        new ShuffleExchangeExec(
            new RoundRobinPartitioning(tasks > 0 ? tasks : range.numPartitions()),
            stage,
            ENSURE_REQUIREMENTS$.MODULE$,
            Option.empty());
    return Plans.withChildren(plan, List.of(saved));
  }

  private static boolean mayDropMostRows(SparkPlan plan) {
    return plan instanceof BaseAggregateExec
        || plan instanceof BroadcastHashJoinExec
        || (plan instanceof FilterExec filter
            && !Plans.conjuncts(filter.condition()).stream().allMatch(IsNotNull.class::isInstance));
  }
}
