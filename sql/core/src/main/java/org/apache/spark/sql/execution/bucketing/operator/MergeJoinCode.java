package org.apache.spark.sql.execution.bucketing.operator;

import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Generates a {@link FusedSortMergeJoinExec}. The streamed side's columns stay in local variables,
 * as in a broadcast hash join; in place of a lookup, the buffered side moves forward to the key.
 */
final class MergeJoinCode {
  private final FusedSortMergeJoinExec join;
  private final CodegenContext ctx;
  private final List<Attribute> streamedColumns;
  private final List<Attribute> bufferedColumns;
  private final MatchCursorCode cursor;

  MergeJoinCode(FusedSortMergeJoinExec join, CodegenContext ctx, String endOfMatch) {
    this.join = join;
    this.ctx = ctx;
    this.streamedColumns = Interop.list(join.streamed().output());
    this.bufferedColumns = Interop.list(join.buffered().output());
    this.cursor = new MatchCursorCode(join, ctx, endOfMatch);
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
          %s.cleanupResources();
        }
        """
        .formatted(
            ((CodegenSupport) join.streamed()).produce(ctx, join),
            String.join(" && ", streamEnded),
            cursor.finish(),
            buffered);
  }

  String consume(List<ExprCode> input) {
    List<ExprCode> keys =
        Generated.over(ctx, Interop.list(join.streamedKeys()), streamedColumns, input);
    String matches = ctx.freshName("matches");
    String turn = ctx.freshName("turn");
    String find = cursor.find(keys, matches);
    Loop loop = new Loop(matches, turn, cursor.load(turn, matches));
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
  private record Loop(String matches, String turn, String load) {}

  private String inner(List<ExprCode> input, Loop loop) {
    return """
        for (long %2$s = 0; %2$s < %1$s; %2$s++) {
          %3$s
          %4$s {
            %5$s
          }
        }
        """
        .formatted(
            loop.matches,
            loop.turn,
            loop.load,
            ifConditionHolds(input),
            emit(input, cursor.match()));
  }

  /** The turn after the last match pads the row with NULLs, if no match passed. */
  private String outer(List<ExprCode> input, Loop loop) {
    String found = ctx.freshName("found");
    String passes = ctx.freshName("passes");

    return """
        boolean %4$s = false;
        for (long %2$s = 0; %2$s < %1$s || !%4$s; %2$s++) {
          boolean %5$s = %2$s == %1$s;
          if (%5$s) {
            %6$s
          } else {
            %3$s
            %7$s %5$s = true;
          }
          if (%5$s) {
            %4$s = true;
            %8$s
          }
        }
        """
        .formatted(
            loop.matches,
            loop.turn,
            loop.load,
            found,
            passes,
            cursor.pad(),
            ifConditionHolds(input),
            emit(input, cursor.match()));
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
                Generated.concat(input, cursor.match()))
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
