package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.operator.BatchFilterExec;
import org.apache.spark.sql.execution.bucketing.operator.BucketUnionExec;
import org.apache.spark.sql.execution.bucketing.operator.PartialSortExec;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampType;

/** Finds the inputs that can stay in column batches up to the operator that uses them. */
final class BatchInputs {
  private BatchInputs() {}

  /** The same rows in batches, if the plan only filters and picks the columns of bucketed ones. */
  static Optional<SparkPlan> of(SparkPlan plan) {
    SparkPlan rest = plan;
    List<Expression> picked = List.copyOf(Plans.output(plan));
    if (rest instanceof ProjectExec project) {
      picked = Plans.withoutAliases(project.projectList());
      rest = project.child();
    }
    List<Expression> conditions = List.of();
    if (rest instanceof FilterExec filter && filter.condition().deterministic()) {
      conditions = Interop.list(filter.splitConjunctivePredicates(filter.condition()));
      rest = filter.child();
    }
    if (!(rest instanceof ColumnarToRowExec rows && isOurs(rows.child()))
        || !picked.stream().allMatch(Attribute.class::isInstance)) {
      return Optional.empty();
    }
    List<Attribute> input = Plans.output(rows);
    List<Integer> columns =
        picked.stream().map(column -> Trees.indexOf(input, column).orElseThrow()).toList();
    return Optional.of(
        rest.equals(plan)
            ? rows.child()
            : Plans.inPlaceOf(
                plan,
                new BatchFilterExec(
                    Interop.seq(conditions),
                    Interop.seq(columns),
                    plan.output(),
                    plan.outputPartitioning(),
                    plan.outputOrdering(),
                    rows.child())));
  }

  /** A plug-in's batches may be of a kind that only its own transition can read. */
  private static boolean isOurs(SparkPlan plan) {
    return plan instanceof BucketedScanExec
        || plan instanceof BucketUnionExec
        || plan instanceof PartialSortExec;
  }

  /** The union or sort on batches, under a transition to rows, if all its inputs can give them. */
  static SparkPlan keepBatches(SparkPlan plan) {
    List<SparkPlan> inputs =
        Plans.children(plan).stream().flatMap(child -> of(child).stream()).toList();
    SparkPlan batched;
    if (inputs.size() < plan.children().size()) {
      return plan;
    } else if (plan instanceof BucketUnionExec union) {
      batched = new BucketUnionExec(union.layout(), union.count(), Interop.seq(inputs), true);
    } else if (plan instanceof PartialSortExec sort
        && sort.output().forall(column -> isFlat(column.dataType()))) {
      batched = new PartialSortExec(sort.sortOrder(), sort.sorted(), inputs.get(0), true);
    } else {
      return plan;
    }
    return new ColumnarToRowExec(Plans.inPlaceOf(plan, batched));
  }

  /** The types that a sort can copy back into a vector. */
  private static boolean isFlat(DataType type) {
    return type instanceof NumericType
        || type instanceof StringType
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof TimestampType;
  }
}
