package org.apache.spark.sql.execution.bucketing.planner.plan;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.exec.operator.BucketUnionExec;
import org.apache.spark.sql.execution.bucketing.exec.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.exec.slice.KeyHistogram.Spreading;
import org.apache.spark.sql.execution.bucketing.exec.sort.PartialSortExec;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExecBase;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/**
 * Tells which inputs of an operator can be divided among tasks in any way, even within a key. The
 * operator's other input, if it has one, is then read by each of those tasks.
 */
final class RowWiseInputs {
  private RowWiseInputs() {}

  /** The positions of those inputs. Only one side of a join may be divided at a time. */
  static List<Integer> of(SparkPlan plan) {
    if (plan instanceof BaseJoinExec join) {
      return Stream.of(0, 1)
          .filter(side -> EqualColumns.preserves(join.joinType(), side))
          .filter(
              side ->
                  join instanceof ShuffledJoin
                      ? isRepeatable(plan.children().apply(1 - side))
                      : isBroadcast(plan, 1 - side))
          .toList();
    }
    boolean isRowWise =
        plan instanceof FilterExec
            || plan instanceof ProjectExec
            || plan instanceof GenerateExec
            || KeptColumns.areKeptBy(plan)
            || plan instanceof PartialSortExec
            || plan instanceof BucketUnionExec
            || (plan instanceof SortExec sort && !sort.global());
    return isRowWise ? IntStream.range(0, plan.children().size()).boxed().toList() : List.of();
  }

  /** What the planner expects of a scan below an operator, before their stage has been built. */
  static Spreading spreading(SparkPlan operator, SparkPlan scan) {
    if (reaches(operator, scan, node -> node instanceof UnionExec)) {
      return Spreading.ANY_KEY;
    }
    return reaches(
            operator, scan, node -> node instanceof UnionExec || node instanceof ShuffledJoin)
        ? Spreading.NULLS
        : Spreading.NONE;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean reaches(
      SparkPlan plan, SparkPlan scan, Predicate<SparkPlan> dividesAllInputs) {
    Stream<SparkPlan> inputs =
        dividesAllInputs.test(plan)
            ? Plans.children(plan).stream()
            : of(plan).stream().map(Plans.children(plan)::get);
    return plan == scan || inputs.anyMatch(input -> reaches(input, scan, dividesAllInputs));
  }

  private static boolean isBroadcast(SparkPlan join, int side) {
    return join.requiredChildDistribution().apply(side) instanceof BroadcastDistribution;
  }

  /** Whether computing a partition again gives the same rows, and counts none twice. */
  private static boolean isRepeatable(SparkPlan side) {
    // A shuffle gives its rows in any order, on which first(), a tie or a floating-point sum
    // depend.
    boolean dependsOnOrder =
        Plans.existsInStage(
                side,
                node ->
                    node instanceof BaseAggregateExec
                        || node instanceof WindowExecBase
                        || node instanceof WindowGroupLimitExec)
            && Plans.existsInStage(side, RowWiseInputs::readsShuffle);
    return !dependsOnOrder
        && !Plans.existsInStage(
            side,
            node ->
                node instanceof SampleExec
                    || node instanceof CollectMetricsExec
                    || !node.expressions().forall(Expression::deterministic));
  }

  private static boolean readsShuffle(SparkPlan plan) {
    return plan instanceof ShuffleQueryStageExec
        || plan.children().exists(ShuffleExchangeLike.class::isInstance)
        || (plan instanceof BucketedScanExec scan && !scan.read().shuffled().isEmpty());
  }
}
