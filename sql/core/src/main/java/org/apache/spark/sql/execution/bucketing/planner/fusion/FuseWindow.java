package org.apache.spark.sql.execution.bucketing.planner.fusion;

import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.operator.Orders;
import org.apache.spark.sql.execution.bucketing.exec.window.BatchWindowExec;
import org.apache.spark.sql.execution.bucketing.exec.window.GroupLimit;
import org.apache.spark.sql.execution.bucketing.exec.window.WindowCode;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Replaces a window over buckets, together with the top-n limit below it if it has one.
 *
 * <pre>
 * Window                           ColumnarToRow
 * +- WindowGroupLimit        =&gt;    +- BatchWindow
 *    +- ColumnarToRow                 +- PartialSort, on batches
 *       +- PartialSort, on batches
 * </pre>
 */
record FuseWindow(BatchInputs batches) implements Fusion {
  @Override
  public Optional<SparkPlan> fuse(SparkPlan plan) {
    if (!(plan instanceof WindowExec window && suits(window))) {
      return Optional.empty();
    }
    Optional<WindowGroupLimitExec> limit =
        window.child() instanceof WindowGroupLimitExec below
                && GroupLimit.supports(below.rankLikeFunction())
                && below.partitionSpec().equals(window.partitionSpec())
                && below.orderSpec().equals(window.orderSpec())
            ? Optional.of(below)
            : Optional.empty();
    return batches
        .orNarrowRows(limit.map(WindowGroupLimitExec::child).orElse(window.child()))
        .map(
            input ->
                new BatchWindowExec(
                    window.windowExpression(),
                    window.partitionSpec(),
                    window.orderSpec(),
                    Interop.option(
                        limit.map(
                            below -> new GroupLimit(below.rankLikeFunction(), below.limit()))),
                    input))
        .map(ours -> new ColumnarToRowExec(Plans.inPlaceOf(plan, ours)));
  }

  private static boolean suits(WindowExec window) {
    return window.partitionSpec().nonEmpty()
        && !window.partitionSpec().exists(FuseWindow::mayHaveTwoZeros)
        && Orders.isFedByBuckets(window)
        && BatchInputs.fitsInBatchClass(window)
        && WindowCode.supports(window);
  }

  /** Stock tells partitions apart by their bytes, and we by their order. */
  private static boolean mayHaveTwoZeros(Expression key) {
    return key.dataType()
        .existsRecursively(type -> type instanceof FloatType || type instanceof DoubleType);
  }
}
