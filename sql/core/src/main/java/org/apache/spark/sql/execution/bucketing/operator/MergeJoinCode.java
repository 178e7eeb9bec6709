package org.apache.spark.sql.execution.bucketing.operator;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * Generates a {@link FusedSortMergeJoinExec}. The streamed side's columns stay in local variables,
 * as in a broadcast hash join; in place of a lookup, the buffered side moves forward to the key.
 */
final class MergeJoinCode {
  private final FusedSortMergeJoinExec join;
  private final CodegenContext ctx;
  private final List<Attribute> bufferedColumns;
  private final List<DataType> keyTypes;
  private final String rows;

  MergeJoinCode(FusedSortMergeJoinExec join, CodegenContext ctx) {
    this.join = join;
    this.ctx = ctx;
    this.bufferedColumns = Interop.list(join.buffered().output());
    this.keyTypes = Generated.types(Interop.list(join.streamedKeys()));
    String id = ctx.addReferenceObj("join", join.id(), Integer.class.getName());
    this.rows =
        Generated.field(
            ctx,
            MatchingRows.class.getName(),
            "rows",
            "new %s(%s.find(inputs[0], %s.intValue()), %d, %s)"
                .formatted(
                    MatchingRows.class.getName(),
                    SideInput.class.getName(),
                    id,
                    bufferedColumns.size(),
                    join.metricTerm(ctx, "spillSize")));
  }

  /** Unless a limit has ended the stream early, the buffered side is then told to finish. */
  String produce() {
    String buffered = ctx.addReferenceObj("buffered", join.buffered(), SparkPlan.class.getName());
    String streamEnded =
        Generated.concat(Interop.list(join.limitNotReachedChecks()), List.of("!shouldStop()"))
            .stream()
            .collect(joining(" && "));
    return """
        %s
        if (%s) {
          %s.clearRun();
          %s.cleanupResources();
        }
        """
        .formatted(
            ((CodegenSupport) join.streamed()).produce(ctx, join), streamEnded, rows, buffered);
  }

  String consume(List<ExprCode> input) {
    List<Attribute> columns = Interop.list(join.streamed().output());
    List<ExprCode> keys = Generated.over(ctx, Interop.list(join.streamedKeys()), columns, input);
    List<ExprCode> runKeys = Generated.fields(ctx, keyTypes, "runKey");
    String hasRun = Generated.field(ctx, "boolean", "hasRun", "");
    String match = ctx.freshName("match");
    String find =
        """
        %1$s
        UnsafeRow %2$s = null;
        if (!(%3$s)) {
          if (!(%4$s && %5$s)) {
            %4$s = true;
            %6$s
            %7$s
          }
          %8$s.rewind();
          %2$s = %8$s.next();
        }
        """
            .formatted(
                Generated.evaluate(keys),
                match,
                Generated.anyNull(keys),
                hasRun,
                Generated.same(ctx, keys, runKeys, keyTypes),
                Generated.save(runKeys, keys, keyTypes),
                seek(runKeys),
                rows);
    JoinType type = join.joinType();
    if (type instanceof InnerLike) {
      return find + inner(input, match);
    }
    return find
        + (type instanceof LeftOuter$ || type instanceof RightOuter$
            ? outer(input, match)
            : existence(input, match));
  }

  /** Makes the run that of the saved keys, which never go back. */
  private String seek(List<ExprCode> runKeys) {
    String row = ctx.freshName("row");
    String order = ctx.freshName("order");
    List<Expression> expressions = Interop.list(join.bufferedKeys());
    List<ExprCode> columns = bufferedVariables(row);
    String read = Generated.evaluate(usedBy(expressions, columns));
    List<ExprCode> keys = Generated.over(ctx, expressions, bufferedColumns, columns);
    StringBuilder compare = new StringBuilder();
    for (int i = 0; i < keys.size(); i++) {
      String step =
          ctx.genComp(
              keyTypes.get(i), keys.get(i).value().toString(), runKeys.get(i).value().toString());
      compare.append("if (%1$s == 0) %1$s = %2$s;\n".formatted(order, step));
    }
    boolean firstIsEnough =
        join.condition().isEmpty() && LeftExistence.unapply(join.joinType()).isDefined();
    return Generated.function(
        ctx,
        "seek",
        """
        %1$s.clearRun();
        for (UnsafeRow %2$s = %1$s.peek(); %2$s != null; %2$s = %1$s.peek()) {
          %3$s
          %4$s
          int %5$s = %6$s ? -1 : 0;
          %7$s
          if (%5$s > 0) return;
          if (%5$s == 0 && %8$s) %1$s.keep(); else %1$s.skip();
        }
        """
            .formatted(
                rows,
                row,
                read,
                Generated.evaluate(keys),
                order,
                Generated.anyNull(keys),
                compare,
                firstIsEnough ? rows + ".isRunEmpty()" : "true"));
  }

  private String inner(List<ExprCode> input, String match) {
    return """
        for (; %1$s != null; %1$s = %2$s.next()) {
          %3$s {
            %4$s
          }
        }
        """
        .formatted(
            match, rows, ifConditionHolds(input, match), emit(input, bufferedVariables(match)));
  }

  /** The turn after the last match pads the row with NULLs, if no match passed. */
  private String outer(List<ExprCode> input, String match) {
    String found = ctx.freshName("found");
    String passes = ctx.freshName("passes");
    List<ExprCode> padded =
        Interop.list(join.genOneSideJoinVars(ctx, match, join.buffered(), true));
    return """
        for (boolean %3$s = false; %1$s != null || !%3$s; %1$s = %1$s == null ? null : %2$s.next()) {
          boolean %4$s = %1$s == null;
          if (%1$s != null) {
            %5$s %4$s = true;
          }
          if (%4$s) {
            %3$s = true;
            %6$s
          }
        }
        """
        .formatted(match, rows, found, passes, ifConditionHolds(input, match), emit(input, padded));
  }

  private String existence(List<ExprCode> input, String match) {
    String found = ctx.freshName("found");
    String search =
        """
        boolean %3$s = false;
        for (; %1$s != null && !%3$s; %1$s = %2$s.next()) {
          %4$s %3$s = true;
        }
        """
            .formatted(match, rows, found, ifConditionHolds(input, match));
    if (join.joinType() instanceof ExistenceJoin) {
      ExprCode exists = ExprCode.forNonNullValue(JavaCode.variable(found, DataTypes.BooleanType));
      return search + emit(input, List.of(exists));
    }
    String wanted = join.joinType() instanceof LeftAnti$ ? "!" + found : found;
    return search + "if (" + wanted + ") {\n" + emit(input, List.of()) + "\n}";
  }

  /** Code that ends in {@code if (…)}, or nothing if the join has no further condition. */
  private String ifConditionHolds(List<ExprCode> input, String match) {
    return join.getJoinCondition(
            ctx, Interop.seq(input), join.streamed(), join.buffered(), Option.apply(match))
        ._2();
  }

  private String emit(List<ExprCode> input, List<ExprCode> other) {
    List<ExprCode> output =
        join.buffers() instanceof BuildLeft$
            ? Generated.concat(other, input)
            : Generated.concat(input, other);
    return join.metricTerm(ctx, "numOutputRows")
        + ".add(1);\n"
        + Generated.consume(join, ctx, output);
  }

  private List<ExprCode> bufferedVariables(String row) {
    return Interop.list(join.genOneSideJoinVars(ctx, row, join.buffered(), false));
  }

  private List<ExprCode> usedBy(List<Expression> expressions, List<ExprCode> variables) {
    return IntStream.range(0, variables.size())
        .filter(
            i ->
                expressions.stream().anyMatch(e -> e.references().contains(bufferedColumns.get(i))))
        .mapToObj(variables::get)
        .toList();
  }
}
