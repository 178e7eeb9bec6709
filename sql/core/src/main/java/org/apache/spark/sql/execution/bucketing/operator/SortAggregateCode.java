package org.apache.spark.sql.execution.bucketing.operator;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.DataType;

/** Generates a {@link FusedSortAggregateExec}, which holds one group at a time in fields. */
public final class SortAggregateCode {
  private final FusedSortAggregateExec aggregate;
  private final CodegenContext ctx;
  private final List<Attribute> keyColumns;
  private final List<Attribute> bufferColumns = new ArrayList<>();
  private final List<Expression> initial = new ArrayList<>();
  private final List<Expression> updates = new ArrayList<>();
  private final List<Expression> results = new ArrayList<>();
  private final List<ExprCode> keys;
  private final List<ExprCode> buffer;
  private final String hasGroup;
  private final String endGroup;
  private final Optional<FusedSortMergeJoinExec> join;

  SortAggregateCode(FusedSortAggregateExec aggregate, CodegenContext ctx) {
    this.aggregate = aggregate;
    this.ctx = ctx;
    this.keyColumns =
        Lists.transform(
            Interop.list(aggregate.groupingExpressions()), NamedExpression::toAttribute);
    for (AggregateExpression each : Interop.list(aggregate.aggregateExpressions())) {
      DeclarativeAggregate function = (DeclarativeAggregate) each.aggregateFunction();
      for (int i = 0; i < function.aggBufferAttributes().size(); i++) {
        Attribute column = function.aggBufferAttributes().apply(i);
        Expression update = function.updateExpressions().apply(i);
        bufferColumns.add(column.withNullability(true));
        initial.add(function.initialValues().apply(i));
        updates.add(each.filter().isEmpty() ? update : new If(each.filter().get(), update, column));
      }
      if (each.mode() instanceof Partial$) {
        results.addAll(Interop.list(function.aggBufferAttributes()));
      } else {
        results.add(function.evaluateExpression());
      }
    }
    this.keys = Generated.fields(ctx, Generated.types(keyColumns), "key");
    this.buffer = Generated.fields(ctx, Generated.types(bufferColumns), "buffer");
    this.hasGroup = Generated.field(ctx, "boolean", "hasGroup", "");
    this.endGroup = "if (%1$s) {\n%1$s = false;\n%2$s\n}\n".formatted(hasGroup, emitGroup());
    this.join =
        aggregate.requiredChildDistributionExpressions().isEmpty()
            ? joinThatGivesKeys(aggregate)
            : Optional.empty();
  }

  /** The join below, if all the keys are columns of its buffered side. */
  public static Optional<FusedSortMergeJoinExec> joinThatGivesKeys(BaseAggregateExec aggregate) {
    SparkPlan input =
        aggregate.child() instanceof ProjectExec project ? project.child() : aggregate.child();
    return input instanceof FusedSortMergeJoinExec join
            && aggregate
                .groupingExpressions()
                .forall(key -> join.buffered().outputSet().contains(key))
        ? Optional.of(join)
        : Optional.empty();
  }

  /**
   * The child's code returns whenever a row is ready, so it runs to its end only with the input.
   */
  String produce() {
    join.ifPresent(below -> below.endOfMatch_$eq(endGroup));
    return ((CodegenSupport) aggregate.child()).produce(ctx, aggregate)
        + "\nif (shouldStop()) return;\n"
        + endGroup;
  }

  /** Where a join ends the group with each match, the keys need neither a comparison nor a copy. */
  String consume(List<ExprCode> input) {
    List<Attribute> columns = Interop.list(aggregate.child().output());
    List<DataType> keyTypes = Generated.types(keyColumns);
    List<ExprCode> rowKeys = Generated.over(ctx, keyColumns, columns, input);
    return """
        %1$s
        if (!(%2$s && %3$s)) {
          %4$s
          %2$s = true;
          %5$s
          %6$s
        }
        %7$s
        """
        .formatted(
            Generated.evaluate(rowKeys),
            hasGroup,
            join.isPresent() ? "true" : Generated.same(ctx, rowKeys, keys, keyTypes),
            join.isPresent() ? "" : endGroup,
            join.isPresent()
                ? Generated.assign(keys, rowKeys)
                : Generated.save(keys, rowKeys, keyTypes),
            assignBuffer(Generated.over(ctx, initial, List.of(), List.of())),
            assignBuffer(
                Generated.over(
                    ctx,
                    updates,
                    Generated.concat(bufferColumns, columns),
                    Generated.concat(buffer, input))));
  }

  /** An update may read any old value, and may be the very variable of one, so all go by locals. */
  private String assignBuffer(List<ExprCode> values) {
    StringBuilder compute = new StringBuilder(Generated.evaluate(values));
    StringBuilder assign = new StringBuilder();
    for (int i = 0; i < values.size(); i++) {
      String local = ctx.freshName("next");
      String type = CodeGenerator.javaType(bufferColumns.get(i).dataType());
      compute.append(
          "\nboolean %1$sIsNull = %2$s;\n%3$s %1$s = %4$s;"
              .formatted(local, values.get(i).isNull(), type, values.get(i).value()));
      assign.append(
          "\n%2$s = %1$sIsNull;\n%3$s = %1$s;"
              .formatted(local, buffer.get(i).isNull(), buffer.get(i).value()));
    }
    return compute.append(assign).toString();
  }

  private String emitGroup() {
    List<ExprCode> values = Generated.over(ctx, results, bufferColumns, buffer);
    String code = Generated.evaluate(values);
    List<ExprCode> output =
        Generated.over(
            ctx,
            Interop.list(aggregate.resultExpressions()).stream()
                .map(Expression.class::cast)
                .toList(),
            Generated.concat(keyColumns, Interop.list(aggregate.aggregateAttributes())),
            Generated.concat(keys, values));
    String prefix = ctx.freshNamePrefix();
    code += Generated.evaluate(output) + aggregate.metricTerm(ctx, "numOutputRows") + ".add(1);\n";
    code += Generated.consume(aggregate, ctx, output);
    ctx.freshNamePrefix_$eq(prefix);
    return Generated.function(ctx, "emitGroup", "", code) + "();";
  }
}
