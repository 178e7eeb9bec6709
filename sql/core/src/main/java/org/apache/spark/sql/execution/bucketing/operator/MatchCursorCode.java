package org.apache.spark.sql.execution.bucketing.operator;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.types.DataType;

/**
 * Generates the buffered side of a {@link FusedSortMergeJoinExec}. The matching row's columns are
 * in fields, and are read only once if it is the only match.
 */
final class MatchCursorCode {
  private final FusedSortMergeJoinExec join;
  private final CodegenContext ctx;
  private final List<Attribute> bufferedColumns;
  private final List<DataType> keyTypes;
  private final List<ExprCode> match;
  private final String rows;
  private final String onlyMatchLoaded;
  private final String endOfMatch;

  /** {@code endOfMatch} runs before those fields, or the memory that they point to, change. */
  MatchCursorCode(FusedSortMergeJoinExec join, CodegenContext ctx, String endOfMatch) {
    this.join = join;
    this.ctx = ctx;
    this.endOfMatch = endOfMatch;
    this.bufferedColumns = Interop.list(join.buffered().output());
    this.keyTypes = Generated.types(Interop.list(join.streamedKeys()));
    this.match = Generated.fields(ctx, Generated.types(bufferedColumns), "match");
    this.onlyMatchLoaded = Generated.field(ctx, "boolean", "onlyMatchLoaded", "");
    String plan = ctx.addReferenceObj("join", join, FusedSortMergeJoinExec.class.getName());
    String type = MatchingRows.class.getName();
    String input = "%s.find(inputs[0], %s.id())".formatted(SideInput.class.getName(), plan);
    this.rows = Generated.field(ctx, type, "rows", "new %s(%s, %s)".formatted(type, input, plan));
  }

  List<ExprCode> match() {
    return match;
  }

  /** Declares {@code matches} as the number of rows with these keys. */
  String find(List<ExprCode> keys, String matches) {
    List<ExprCode> runKeys = Generated.fields(ctx, keyTypes, "runKey");
    return """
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
            Generated.field(ctx, "boolean", "hasRun", ""),
            Generated.same(ctx, keys, runKeys, keyTypes),
            Generated.save(runKeys, keys, keyTypes),
            endOfMatch + seek(runKeys),
            rows,
            onlyMatchLoaded);
  }

  /** Reads the match at {@code turn}, which counts up from 0. */
  String load(String turn, String matches) {
    return """
        if (!%1$s) {
          %6$s
          %2$s(%3$s == 0 ? %4$s.first() : %4$s.next());
          %1$s = %5$s == 1;
        }
        """
        .formatted(onlyMatchLoaded, loadMatch(), turn, rows, matches, endOfMatch);
  }

  /** Puts NULLs in the place of a match. */
  String pad() {
    return endOfMatch
        + match.stream().map(column -> column.isNull() + " = true;\n").collect(joining())
        + onlyMatchLoaded
        + " = false;";
  }

  String finish() {
    return endOfMatch + rows + ".clearRun();";
  }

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
}
