package org.apache.spark.sql.execution.bucketing.planner.plan;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.brigade.AlignmentMode;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.brigade.SliceChooser;
import org.apache.spark.brigade.StageKind;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.operator.ArrangeBucketsExec;
import org.apache.spark.sql.execution.bucketing.spark.Plans;

/**
 * Decides how the rows of a write come to the tasks that write each bucket, or each slice of one.
 */
record WritePlacement(
    KeyTracer tracer,
    StagePlanner stages,
    AlignmentMode mode,
    Capacity capacity,
    UnaryOperator<SparkPlan> planElsewhere) {
  /**
   * The sample shows how large an input of unknown size really is, and fewer slices are then used.
   */
  private static final double UNKNOWN_BYTES = 1L << 30;

  SparkPlan plan(ArrangeBucketsExec rows, Placement wanted) {
    OperatorKeys keys = OperatorKeys.of(wanted.keys());
    List<Integer> positions = List.copyOf(keys.byPosition().keySet());
    CountChooser buckets = new CountChooser(mode, capacity.cores(), StageKind.WRITE);
    SliceChooser slices = new SliceChooser(mode, capacity.cores(), StageKind.WRITE);
    Expression first = rows.order().isEmpty() ? wanted.keys().get(0) : rows.order().head().child();
    Expression sliceKey =
        rows.spreadBy().isEmpty()
            ? first
            : CreateStruct.apply(
                Interop.seq(
                    Stream.concat(Interop.list(rows.spreadBy()).stream(), Stream.of(first))
                        .toList()));
    OptionalInt sampled =
        rows.mayBeSliced() && RowOrdering.isOrderable(sliceKey.dataType())
            ? slices.slicesOfShuffledWrite(
                PlanSizes.bytes(rows).orElse(UNKNOWN_BYTES),
                wanted.count(),
                SaveRowsBeforeSampling.mayBeSampled(rows.child()) ? 1 : 2)
            : OptionalInt.empty();
    int tasks = sampled.orElseGet(() -> WriteTasks.of(rows, wanted.count(), capacity));
    // Slices of the input would each leave a small piece of every dynamic partition's file.
    boolean takesSlices = rows.mayBeSliced() && rows.spreadBy().isEmpty();
    ArrangeBucketsExec unchecked = KeyChecks.moveOutOfProjection(rows);
    return stages
        .plan(
            () -> tracer.intoChild(unchecked, 0, keys),
            way ->
                way.scheme().equals(wanted.scheme())
                    && way.positions().equals(positions)
                    && way.slicedBy().stream()
                        .allMatch(
                            position ->
                                rows.order().isEmpty() || keys.at(position).semanticEquals(first)),
            inputs -> buckets.weigh(inputs, wanted.count(), tasks),
            Optional.of(new SlicePlanner(slices, inputs -> List.of(wanted.count()), tasks))
                .filter(any -> takesSlices))
        .map(
            stage ->
                in(
                    (ArrangeBucketsExec) stage.plan(),
                    stage.layout().placement(keys).partitioning()))
        .orElseGet(
            () ->
                (sampled.isPresent()
                        ? in(rows, wanted.inSampledSlices(sliceKey, tasks))
                        : Plans.inPlaceOf(rows, rows.inTasks(tasks)))
                    .mapChildren(planElsewhere::apply));
  }

  private static SparkPlan in(ArrangeBucketsExec rows, Partitioning partitioning) {
    return Plans.inPlaceOf(rows, rows.in((Expression) partitioning));
  }
}
