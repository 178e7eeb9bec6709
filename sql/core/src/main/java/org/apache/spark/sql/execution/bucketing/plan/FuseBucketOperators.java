package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.bucketing.layout.Trees;
import org.apache.spark.sql.execution.bucketing.operator.FusedSortAggregateExec;
import org.apache.spark.sql.execution.bucketing.operator.FusedSortMergeJoinExec;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/**
 * Replaces the operators right above sorted buckets with ones that take their input from the scan's
 * vectors in generated code. It runs last, so that adaptive execution and plug-ins see stock's.
 *
 * <pre>
 * SortMergeJoin                    FusedSortMergeJoin
 *
 * HashAggregate, final       =&gt;    FusedSortAggregate
 * +- HashAggregate, partial
 * </pre>
 */
public final class FuseBucketOperators {
  /** More would make a generated method too long for the JIT compiler. */
  private static final int MOST_FUNCTIONS = 16;

  private FuseBucketOperators() {}

  public static SparkPlan apply(SparkPlan plan) {
    return plan.exists(node -> node instanceof BucketedScanExec) ? fuse(plan) : plan;
  }

  private static SparkPlan fuse(SparkPlan original) {
    SparkPlan plan = original.mapChildren(FuseBucketOperators::fuse);
    if (plan instanceof SortMergeJoinExec join
        && AlignedJoins.isAligned(join)
        && !(join.joinType() instanceof FullOuter$)) {
      return Trees.inPlaceOf(join, fuseJoin(join));
    } else if (isSortedAggregate(plan)) {
      return Trees.inPlaceOf(plan, fuseAggregate((HashAggregateExec) plan));
    }
    return plan;
  }

  private static SparkPlan fuseJoin(SortMergeJoinExec join) {
    BuildSide buffered =
        join.joinType() instanceof RightOuter$ ? BuildLeft$.MODULE$ : BuildRight$.MODULE$;
    return new FusedSortMergeJoinExec(
        join.leftKeys(),
        join.rightKeys(),
        join.joinType(),
        join.joinType() instanceof InnerLike ? AlignedJoins.smallerSide(join) : buffered,
        join.condition(),
        join.left(),
        join.right());
  }

  /** Whether this is a final aggregate right above its partial one, whose groups come in turn. */
  static boolean isSortedAggregate(SparkPlan plan) {
    if (!(plan instanceof HashAggregateExec last
        && last.child() instanceof HashAggregateExec first
        && last.requiredChildDistributionExpressions().isDefined()
        && first.requiredChildDistributionExpressions().isEmpty()
        && first.groupingExpressions().equals(last.groupingExpressions())
        && first.aggregateExpressions().size() <= MOST_FUNCTIONS
        && first.aggregateExpressions().forall(each -> each.mode() instanceof Partial$)
        && last.aggregateExpressions().forall(each -> each.mode() instanceof Final$)
        && first.supportCodegen()
        && !first.isStreaming())) {
      return false;
    }
    List<Expression> keys =
        Interop.list(first.groupingExpressions()).stream().map(Expression.class::cast).toList();
    return keys.stream().allMatch(key -> key instanceof Attribute)
        && Orders.groups(first.child(), keys)
        && Orders.isFedByBuckets(first.child());
  }

  /** The partial aggregate's functions are the ones that still have their FILTER clauses. */
  private static SparkPlan fuseAggregate(HashAggregateExec last) {
    HashAggregateExec first = (HashAggregateExec) last.child();
    List<AggregateExpression> complete =
        Interop.list(first.aggregateExpressions()).stream()
            .map(
                each ->
                    each.copy(
                        each.aggregateFunction(),
                        Complete$.MODULE$,
                        each.isDistinct(),
                        each.filter(),
                        each.resultId()))
            .toList();
    return new FusedSortAggregateExec(
        last.groupingExpressions(),
        Interop.seq(complete),
        last.aggregateAttributes(),
        last.resultExpressions(),
        first.child());
  }
}
