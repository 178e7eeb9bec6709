package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_NUM$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import scala.Option;

/**
 * Stock Spark computes an aggregate that a query uses twice, as in a {@code WITH} clause, only
 * once: it reuses the shuffle inside it. With that shuffle gone, we save the aggregate's groups
 * instead. They stay in their buckets, so the plan above needs no other shuffle:
 *
 * <pre>
 * Join                            Join
 * :- Aggregate                    :- Exchange, to the same buckets
 * :  +- BucketedScan      =&gt;      :  +- Aggregate
 * +- Aggregate                    :     +- BucketedScan
 *    +- BucketedScan              +- ReusedExchange
 * </pre>
 */
public final class SaveRepeatedAggregates extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (!conf().exchangeReuseEnabled() || !plan.exists(node -> node instanceof BucketedScanExec)) {
      return plan;
    }
    List<BaseAggregateExec> aggregates =
        Trees.collect(plan, BaseAggregateExec.class).stream()
            .filter(SaveRepeatedAggregates::isWorthSaving)
            .toList();
    return aggregates.size() < 2 ? plan : save(plan, aggregates);
  }

  /** Of nested aggregates, only the outermost needs saving. */
  private static SparkPlan save(SparkPlan plan, List<BaseAggregateExec> aggregates) {
    boolean repeats =
        plan instanceof BaseAggregateExec aggregate
            && isWorthSaving(aggregate)
            && aggregates.stream().filter(other -> ((SparkPlan) other).sameResult(plan)).count()
                > 1;
    return repeats
        ? new ShuffleExchangeExec(
            Placement.allOf(plan.outputPartitioning()).get(0).partitioning(),
            plan,
            REPARTITION_BY_NUM$.MODULE$,
            Option.empty())
        : plan.mapChildren(child -> save(child, aggregates));
  }

  private static boolean isWorthSaving(BaseAggregateExec aggregate) {
    SparkPlan plan = (SparkPlan) aggregate;
    return aggregate.requiredChildDistributionExpressions().isDefined()
        && !Plans.putsOutBuffers(aggregate)
        && Orders.isFedByBuckets(plan)
        && !Placement.allOf(plan.outputPartitioning()).isEmpty()
        && PlanSizes.bytes(plan).orElse(Double.MAX_VALUE) >= CountChooser.SMALL_BYTES;
  }
}
