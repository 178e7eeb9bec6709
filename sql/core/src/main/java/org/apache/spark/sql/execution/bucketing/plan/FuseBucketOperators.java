package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateMode;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.bucketing.operator.BucketUnionExec;
import org.apache.spark.sql.execution.bucketing.operator.FusedSortAggregateExec;
import org.apache.spark.sql.execution.bucketing.operator.FusedSortMergeJoinExec;
import org.apache.spark.sql.execution.bucketing.operator.PartialSortExec;
import org.apache.spark.sql.execution.bucketing.operator.SortAggregateCode;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.Option;
import scala.collection.immutable.Seq;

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

  /** Going by the sizes of a join's sides. Shorter runs would not repay the extra step. */
  private static final double LEAST_RUN_LENGTH = 2;

  private FuseBucketOperators() {}

  public static SparkPlan apply(SparkPlan plan) {
    return plan.exists(node -> node instanceof BucketedScanExec) ? fuse(plan) : plan;
  }

  private static SparkPlan fuse(SparkPlan original) {
    if (isSortedAggregate(original)) {
      return Plans.inPlaceOf(original, fuseAggregate((HashAggregateExec) original))
          .mapChildren(FuseBucketOperators::fuse);
    }
    SparkPlan plan = original.mapChildren(FuseBucketOperators::fuse);
    if (plan instanceof SortMergeJoinExec join
        && AlignedJoins.isAligned(join)
        && !(join.joinType() instanceof FullOuter$)) {
      return Plans.inPlaceOf(join, fuseJoin(join));
    } else if (plan instanceof HashAggregateExec partial && groupsByMatch(partial)) {
      return Plans.inPlaceOf(plan, aggregateRunsFirst(partial));
    } else if (plan instanceof BucketUnionExec || plan instanceof PartialSortExec) {
      return BatchInputs.keepBatches(plan);
    }
    return plan;
  }

  private static SparkPlan fuseJoin(SortMergeJoinExec join) {
    boolean buffersLeft =
        join.joinType() instanceof InnerLike
            ? AlignedJoins.decision(join).orElseThrow().leftToRightBytes() < 1
            : join.joinType() instanceof RightOuter$;
    return new FusedSortMergeJoinExec(
        join.leftKeys(),
        join.rightKeys(),
        join.joinType(),
        buffersLeft ? BuildLeft$.MODULE$ : BuildRight$.MODULE$,
        join.condition(),
        buffersLeft ? BatchInputs.of(join.left()).orElse(join.left()) : join.left(),
        buffersLeft ? join.right() : BatchInputs.of(join.right()).orElse(join.right()));
  }

  /** Whether this is a final aggregate right above its partial one, whose groups come in turn. */
  static boolean isSortedAggregate(SparkPlan plan) {
    if (!(plan instanceof HashAggregateExec last
        && last.child() instanceof HashAggregateExec first
        && last.requiredChildDistributionExpressions().isDefined()
        && isFusiblePartial(first)
        && first.groupingExpressions().equals(last.groupingExpressions())
        && last.aggregateExpressions().forall(each -> each.mode() instanceof Final$))) {
      return false;
    }
    return Orders.groups(first.child(), keys(first)) && Orders.isFedByBuckets(first.child());
  }

  private static boolean isFusiblePartial(HashAggregateExec aggregate) {
    return aggregate.requiredChildDistributionExpressions().isEmpty()
        && aggregate.aggregateExpressions().size() <= MOST_FUNCTIONS
        && aggregate
            .aggregateExpressions()
            .forall(each -> each.mode() instanceof Partial$ && !each.isDistinct())
        && aggregate.groupingExpressions().nonEmpty()
        && keys(aggregate).stream().allMatch(key -> key instanceof Attribute)
        && aggregate.supportCodegen()
        && !aggregate.isStreaming();
  }

  private static List<Expression> keys(HashAggregateExec aggregate) {
    return Interop.list(aggregate.groupingExpressions()).stream()
        .map(Expression.class::cast)
        .toList();
  }

  /**
   * Whether the keys come from a join's buffered row, which several streamed rows in turn share.
   */
  private static boolean groupsByMatch(HashAggregateExec partial) {
    return isFusiblePartial(partial)
        && SortAggregateCode.joinThatGivesKeys(partial)
            .filter(join -> runLength(join) >= LEAST_RUN_LENGTH)
            .isPresent();
  }

  private static double runLength(FusedSortMergeJoinExec join) {
    double ratio = AlignedJoins.decision(join).orElseThrow().leftToRightBytes();
    return join.buffers() instanceof BuildLeft$ ? 1 / ratio : ratio;
  }

  private static SparkPlan aggregateRunsFirst(HashAggregateExec partial) {
    SparkPlan runs =
        new FusedSortAggregateExec(
            Option.empty(),
            partial.groupingExpressions(),
            partial.aggregateExpressions(),
            Interop.seq(
                Interop.list(partial.resultExpressions()).stream()
                    .skip(keys(partial).size())
                    .map(NamedExpression::toAttribute)
                    .toList()),
            partial.resultExpressions(),
            partial.child());
    return new HashAggregateExec(
        Option.empty(),
        false,
        Option.empty(),
        partial.groupingExpressions(),
        inMode(partial, PartialMerge$.MODULE$),
        partial.aggregateAttributes(),
        keys(partial).size(),
        partial.resultExpressions(),
        runs);
  }

  /** A FILTER clause applies to input rows, and so not when buffers are merged. */
  private static Seq<AggregateExpression> inMode(HashAggregateExec partial, AggregateMode mode) {
    List<AggregateExpression> functions = new ArrayList<>();
    for (AggregateExpression each : Interop.list(partial.aggregateExpressions())) {
      Option<Expression> filter = mode instanceof PartialMerge$ ? Option.empty() : each.filter();
      functions.add(each.copy(each.aggregateFunction(), mode, false, filter, each.resultId()));
    }
    return Interop.seq(functions);
  }

  /** The partial aggregate's functions are the ones that still have their FILTER clauses. */
  private static SparkPlan fuseAggregate(HashAggregateExec last) {
    HashAggregateExec first = (HashAggregateExec) last.child();
    return new FusedSortAggregateExec(
        last.requiredChildDistributionExpressions(),
        last.groupingExpressions(),
        inMode(first, Complete$.MODULE$),
        last.aggregateAttributes(),
        last.resultExpressions(),
        first.child());
  }
}
