package org.apache.spark.sql.execution.bucketing.operator;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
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

/**
 * Generates a {@link FusedSortMergeJoinExec}. The streamed side's columns stay in local variables,
 * as in a broadcast hash join; in place of a lookup, the buffered side moves forward to the key.
 * The matching row's columns are in fields, and are read only once if it is the only match.
 */
final class MergeJoinCode {
  private final FusedSortMergeJoinExec join;
  private final CodegenContext ctx;
  private final List<Attribute> streamedColumns;
  private final List<Attribute> bufferedColumns;
  private final List<DataType> keyTypes;
  private final List<ExprCode> match;
  private final String rows;
  private final String endOfMatch;

  MergeJoinCode(FusedSortMergeJoinExec join, CodegenContext ctx, String endOfMatch) {
    this.join = join;
    this.endOfMatch = endOfMatch;
    this.ctx = ctx;
    this.streamedColumns = Interop.list(join.streamed().output());
    this.bufferedColumns = Interop.list(join.buffered().output());
    this.keyTypes = Generated.types(Interop.list(join.streamedKeys()));
    this.match = Generated.fields(ctx, Generated.types(bufferedColumns), "match");
    String plan = ctx.addReferenceObj("join", join, FusedSortMergeJoinExec.class.getName());
    String type = MatchingRows.class.getName();
    String input = "%s.find(inputs[0], %s.id())".formatted(SideInput.class.getName(), plan);
    this.rows = Generated.field(ctx, type, "rows", "new %s(%s, %s)".formatted(type, input, plan));
  }

  /** Unless a limit has ended the stream early, the buffered side is then told to finish. */
  String produce() {
    String buffered = ctx.addReferenceObj("buffered", join.buffered(), SparkPlan.class.getName());
    List<String> streamEnded =
        Generated.concat(Interop.list(join.limitNotReachedChecks()), List.of("!shouldStop()"));
    return """
        %s
        if (%s) {
          %s
          %s.clearRun();
          %s.cleanupResources();
        }
        """
        .formatted(
            ((CodegenSupport) join.streamed()).produce(ctx, join),
            String.join(" && ", streamEnded),
            endOfMatch,
            rows,
            buffered);
  }

  String consume(List<ExprCode> input) {
    List<ExprCode> keys =
        Generated.over(ctx, Interop.list(join.streamedKeys()), streamedColumns, input);
    List<ExprCode> runKeys = Generated.fields(ctx, keyTypes, "runKey");
    String hasRun = Generated.field(ctx, "boolean", "hasRun", "");
    String loaded = Generated.field(ctx, "boolean", "onlyMatchLoaded", "");
    String matches = ctx.freshName("matches");
    String turn = ctx.freshName("turn");
    String find =
        """
        %1$s
        long %2$s = 0;
        if (!(%3$s)) {
          if (!(%4$s && %5$s)) {
            %4$s = true;
            %9$s = false;
            %6$s
            %7$s
          }
          %2$s = %8$s.runSize();
        }
        """
            .formatted(
                Generated.evaluate(keys),
                matches,
                Generated.anyNull(keys),
                hasRun,
                Generated.same(ctx, keys, runKeys, keyTypes),
                Generated.save(runKeys, keys, keyTypes),
                endOfMatch + seek(runKeys),
                rows,
                loaded);
    String load =
        """
        if (!%1$s) {
          %6$s
          %2$s(%3$s == 0 ? %4$s.first() : %4$s.next());
          %1$s = %5$s == 1;
        }
        """
            .formatted(loaded, loadMatch(), turn, rows, matches, endOfMatch);
    Loop loop = new Loop(matches, turn, load, loaded);
    JoinType type = join.joinType();
    if (type instanceof InnerLike) {
      return find + inner(input, loop);
    }
    return find
        + (type instanceof LeftOuter$ || type instanceof RightOuter$
            ? outer(input, loop)
            : existence(input, loop));
  }

  /**
   * The names of the run's size and of a counter through it, and the code that reads that match.
   */
  private record Loop(String matches, String turn, String load, String loaded) {}

  /** Makes the run that of the saved keys, which never go back. */
  private String seek(List<ExprCode> runKeys) {
    String row = ctx.freshName("row");
    String order = ctx.freshName("order");
    List<ExprCode> keys =
        Generated.overRow(ctx, Interop.list(join.bufferedKeys()), bufferedColumns, row);
    StringBuilder compare = new StringBuilder();
    for (int i = 0; i < keys.size(); i++) {
      String step =
          ctx.genComp(
              keyTypes.get(i), keys.get(i).value().toString(), runKeys.get(i).value().toString());
      compare.append("if (%1$s == 0) %1$s = %2$s;\n".formatted(order, step));
    }
    boolean firstIsEnough =
        join.condition().isEmpty() && LeftExistence.unapply(join.joinType()).isDefined();
    String body =
        """
        %1$s.clearRun();
        for (InternalRow %2$s = %1$s.peek(); %2$s != null; %2$s = %1$s.peek()) {
          %3$s
          int %4$s = %5$s ? -1 : 0;
          %6$s
          if (%4$s > 0) return;
          if (%4$s == 0 && %7$s) %1$s.keep(%2$s); else %1$s.skip();
        }
        """
            .formatted(
                rows,
                row,
                Generated.evaluate(keys),
                order,
                Generated.anyNull(keys),
                compare,
                firstIsEnough ? rows + ".runSize() == 0" : "true");
    return Generated.function(ctx, "seek", "", body) + "();";
  }

  /** The name of a function that reads the columns of a row that anything above uses. */
  private String loadMatch() {
    String row = ctx.freshName("row");
    AttributeSet used = join.bufferedColumnsInUse();
    StringBuilder body = new StringBuilder();
    for (int i = 0; i < bufferedColumns.size(); i++) {
      if (used.contains(bufferedColumns.get(i))) {
        ExprCode value =
            Generated.overRow(ctx, List.of(bufferedColumns.get(i)), bufferedColumns, row).get(0);
        body.append(value.code() + "\n" + Generated.assign(List.of(match.get(i)), List.of(value)));
      }
    }
    return Generated.function(ctx, "loadMatch", "InternalRow " + row, body.toString());
  }

  private String inner(List<ExprCode> input, Loop loop) {
    return """
        for (long %2$s = 0; %2$s < %1$s; %2$s++) {
          %3$s
          %4$s {
            %5$s
          }
        }
        """
        .formatted(loop.matches, loop.turn, loop.load, ifConditionHolds(input), emit(input, match));
  }

  /** The turn after the last match pads the row with NULLs, if no match passed. */
  private String outer(List<ExprCode> input, Loop loop) {
    String found = ctx.freshName("found");
    String passes = ctx.freshName("passes");
    String pad = match.stream().map(column -> column.isNull() + " = true;").collect(joining("\n"));
    return """
        boolean %4$s = false;
        for (long %2$s = 0; %2$s < %1$s || !%4$s; %2$s++) {
          boolean %5$s = %2$s == %1$s;
          if (%5$s) {
            %6$s
            %7$s = false;
          } else {
            %3$s
            %8$s %5$s = true;
          }
          if (%5$s) {
            %4$s = true;
            %9$s
          }
        }
        """
        .formatted(
            loop.matches,
            loop.turn,
            loop.load,
            found,
            passes,
            endOfMatch + pad,
            loop.loaded,
            ifConditionHolds(input),
            emit(input, match));
  }

  private String existence(List<ExprCode> input, Loop loop) {
    String found = ctx.freshName("found");
    String search =
        """
        boolean %4$s = false;
        for (long %2$s = 0; %2$s < %1$s && !%4$s; %2$s++) {
          %3$s
          %5$s %4$s = true;
        }
        """
            .formatted(loop.matches, loop.turn, loop.load, found, ifConditionHolds(input));
    if (join.joinType() instanceof ExistenceJoin) {
      ExprCode exists = ExprCode.forNonNullValue(JavaCode.variable(found, DataTypes.BooleanType));
      return search + emit(input, List.of(exists));
    }
    String wanted = join.joinType() instanceof LeftAnti$ ? "!" + found : found;
    return search + "if (" + wanted + ") {\n" + emit(input, List.of()) + "\n}";
  }

  /** Code that ends in {@code if (…)}, or nothing if the join has no further condition. */
  private String ifConditionHolds(List<ExprCode> input) {
    if (join.condition().isEmpty()) {
      return "";
    }
    ExprCode holds =
        Generated.over(
                ctx,
                List.of(join.condition().get()),
                Generated.concat(streamedColumns, bufferedColumns),
                Generated.concat(input, match))
            .get(0);
    return "%s\nif (!%s && %s)".formatted(holds.code(), holds.isNull(), holds.value());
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
}
