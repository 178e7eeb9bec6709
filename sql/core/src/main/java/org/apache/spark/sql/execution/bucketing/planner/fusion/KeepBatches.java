package org.apache.spark.sql.execution.bucketing.planner.fusion;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.operator.BatchCapable;
import org.apache.spark.sql.execution.bucketing.spark.Plans;

/**
 * Has an operator that is {@link BatchCapable} pass batches on, if all its inputs can give them.
 *
 * <pre>
 * PartialSort                      ColumnarToRow
 * +- Filter                  =&gt;    +- PartialSort, on batches
 *    +- ColumnarToRow                 +- BatchFilter
 *       +- BucketedScan                  +- BucketedScan
 * </pre>
 */
record KeepBatches(BatchInputs batches) implements Fusion {
  @Override
  public Optional<SparkPlan> fuse(SparkPlan plan) {
    if (!(plan instanceof BatchCapable operator && BatchInputs.fitsInBatchClass(plan))) {
      return Optional.empty();
    }
    List<SparkPlan> inputs =
        Plans.children(plan).stream().flatMap(child -> batches.of(child).stream()).toList();
    return inputs.size() < plan.children().size()
        ? Optional.empty()
        : Optional.of(
            new ColumnarToRowExec(Plans.inPlaceOf(plan, operator.onBatches(Interop.seq(inputs)))));
  }
}
