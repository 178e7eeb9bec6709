package org.apache.spark.sql.execution.bucketing.planner.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;
import org.apache.spark.sql.execution.python.BatchEvalPythonExec;
import scala.collection.immutable.Seq;

/**
 * Spark gives an expand and a Python UDF no partitioning and no order. They leave each row in its
 * place, though, so above buckets they keep both for the columns that they pass on.
 */
public final class KeptColumns {
  private KeptColumns() {}

  static boolean areKeptBy(SparkPlan plan) {
    return plan instanceof ExpandExec
        || plan instanceof BatchEvalPythonExec
        || plan instanceof ArrowEvalPythonExec;
  }

  public static Partitioning partitioning(SparkPlan plan) {
    return isAboveBuckets(plan) ? asProject(plan).outputPartitioning() : new UnknownPartitioning(0);
  }

  public static Seq<SortOrder> ordering(SparkPlan plan) {
    return isAboveBuckets(plan) ? asProject(plan).outputOrdering() : Interop.emptySeq();
  }

  /** The columns that are passed on. For an expand, those that all its projections take alike. */
  static Seq<NamedExpression> of(SparkPlan plan) {
    if (!(plan instanceof ExpandExec expand)) {
      return Interop.seq(Plans.output(plan.children().head()));
    }
    List<NamedExpression> kept = new ArrayList<>();
    List<Attribute> output = Plans.output(expand);
    for (int i = 0; i < output.size(); i++) {
      int ordinal = i;
      if (expand.projections().head().apply(i) instanceof Attribute source
          && expand
              .projections()
              .forall(projection -> projection.apply(ordinal).semanticEquals(source))) {
        kept.add(Plans.alias(source, output.get(i)));
      }
    }
    return Interop.seq(kept);
  }

  private static ProjectExec asProject(SparkPlan plan) {
    return new ProjectExec(of(plan), plan.children().head());
  }

  /** The scan of a Spark-native table may be stock's by now. */
  private static boolean isAboveBuckets(SparkPlan plan) {
    return Plans.existsInStage(
        plan,
        node ->
            node instanceof BucketedScanExec
                || (node instanceof FileSourceScanExec scan && scan.bucketedScan()));
  }
}
