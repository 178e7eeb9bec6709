package org.apache.spark.sql.execution.bucketing.fusion;

import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.bucketing.aggregate.FusedSortAggregateExec;
import org.apache.spark.sql.execution.bucketing.plan.SortedAggregates;
import org.apache.spark.sql.execution.bucketing.shim.Plans;

/**
 * Replaces a pair of hash aggregates whose groups come one after another.
 *
 * <pre>
 * HashAggregate, final             FusedSortAggregate
 * +- HashAggregate, partial  =&gt;    +- input
 *    +- input, sorted by the keys
 * </pre>
 */
record FuseSortedAggregate(Predicate<SparkPlan> generatesCode) implements Fusion {
  @Override
  public Optional<SparkPlan> fuse(SparkPlan plan) {
    // Only the partial aggregate's functions still have their FILTER clauses.
    return SortedAggregates.partialBelow(plan)
        .filter(partial -> generatesCode.test(plan) && generatesCode.test(partial))
        .map(
            partial -> {
              HashAggregateExec last = (HashAggregateExec) plan;
              return new FusedSortAggregateExec(
                  last.requiredChildDistributionExpressions(),
                  last.groupingExpressions(),
                  Plans.functionsInMode(partial, Complete$.MODULE$),
                  last.aggregateAttributes(),
                  last.resultExpressions(),
                  partial.child());
            });
  }
}
