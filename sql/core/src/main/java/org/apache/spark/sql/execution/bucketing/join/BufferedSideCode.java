package org.apache.spark.sql.execution.bucketing.join;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Template;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.execution.bucketing.codegen.Generated;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.types.DataType;

/**
 * Generates the access to the buffered side of a {@link FusedSortMergeJoinExec}. The columns of the
 * current match are in fields. If it is the only row with its key, they are read once for all the
 * streamed rows that match it.
 */
final class BufferedSideCode {
  private final FusedSortMergeJoinExec join;
  private final CodegenContext ctx;
  private final String beforeMatchChanges;
  private final List<Attribute> columns;
  private final List<DataType> keyTypes;
  private final List<ExprCode> match;
  private final String rows;
  private final String matchRow;
  private final String onlyMatchLoaded;
  private final String hasRun;

  /** {@code beforeMatchChanges} runs before those fields, or the memory they point to, change. */
  BufferedSideCode(FusedSortMergeJoinExec join, CodegenContext ctx, String beforeMatchChanges) {
    this.join = join;
    this.ctx = ctx;
    this.beforeMatchChanges = beforeMatchChanges;
    this.columns = Plans.output(join.buffered());
    this.keyTypes = Generated.types(join.bufferedKeys());
    this.match = Generated.fields(ctx, Generated.types(columns), "match");
    this.matchRow = Generated.field(ctx, "InternalRow", "matchRow");
    this.hasRun = Generated.field(ctx, "boolean", "hasRun");
    this.onlyMatchLoaded = Generated.field(ctx, "boolean", "onlyMatchLoaded");
    String create =
        Template.of("new ${MatchingRows}(inputs[1], ${schema}, ${columnar}, ${spillSize})")
            .set("MatchingRows", MatchingRows.class.getName())
            .set("schema", ctx.addReferenceObj("schema", join.buffered().schema(), null))
            .set("columnar", join.buffered().supportsColumnar())
            .set("spillSize", join.metricTerm(ctx, "spillSize"))
            .render();
    this.rows = Generated.field(ctx, MatchingRows.class.getName(), "rows", create);
  }

  /** The fields that {@link #loadMatch} and {@link #padWithNulls} fill. */
  List<ExprCode> match() {
    return match;
  }

  /** The field for the row that {@link #moveToMatch} has come to. */
  String matchRow() {
    return matchRow;
  }

  /** The number of rows that have the last keys looked for. */
  String runSize() {
    return rows + ".runSize()";
  }

  /**
   * Sets {@code matches} to the number of rows with these keys, unless one of them matches nothing.
   */
  String findRun(List<ExprCode> keys, String matches) {
    List<ExprCode> runKeys = Generated.fields(ctx, keyTypes, "runKey");
    return template(
            """
            ${evaluateKeys}
            if (!(${anyKeyNull})) {
              if (!(${hasRun} && ${sameKeys})) {
                ${hasRun} = true;
                ${onlyMatchLoaded} = false;
                ${saveKeys}
                ${beforeMatchChanges}
                ${seek}
              }
              ${matches} = ${rows}.runSize();
            }
            """)
        .set("evaluateKeys", Generated.evaluate(join, keys))
        .set("anyKeyNull", matchesNothing(keys))
        .set("sameKeys", Generated.same(ctx, keys, runKeys, keyTypes))
        .set("saveKeys", Generated.save(runKeys, keys, keyTypes))
        .set("seek", seek(runKeys))
        .set("matches", matches)
        .render();
  }

  /** Moves to the run's row at {@code index}, which counts up from 0. */
  String moveToMatch(String index) {
    return template(
            """
            if (!${onlyMatchLoaded}) {
              ${beforeMatchChanges}
              ${matchRow} = ${index} == 0 ? ${rows}.first() : ${rows}.next();
            }
            """)
        .set("index", index)
        .render();
  }

  /** Reads those columns of the current match that the plan above uses. */
  String loadMatch(String matches) {
    StringBuilder load = new StringBuilder();
    AttributeSet used = join.bufferedColumnsInUse();
    for (int i = 0; i < columns.size(); i++) {
      if (used.contains(columns.get(i))) {
        List<ExprCode> value = Generated.overRow(ctx, List.of(columns.get(i)), columns, matchRow);
        load.append(Generated.evaluate(join, value)).append('\n');
        load.append(Generated.assign(List.of(match.get(i)), value));
      }
    }
    return template(
            """
            if (!${onlyMatchLoaded}) {
              ${load}
              ${onlyMatchLoaded} = ${matches} == 1;
            }
            """)
        .set("load", Generated.procedure(ctx, "loadMatch", load.toString()))
        .set("matches", matches)
        .render();
  }

  /** Puts NULLs in the place of a match. */
  String padWithNulls() {
    return template("${beforeMatchChanges}\n${setNulls}${onlyMatchLoaded} = false;")
        .set("setNulls", match.stream().map(c -> c.isNull() + " = true;\n").collect(joining()))
        .render();
  }

  /**
   * A condition that holds if the side is empty. One side has to be read first, and that is this
   * one only if stock Spark would sooner meet an error of this side than of the streamed one.
   */
  String isKnownEmpty() {
    boolean readsFirst =
        join.buffering().bufferedWork().compareTo(join.buffering().streamedWork()) < 0;
    return (readsFirst ? "" : hasRun + " && ") + rows + ".isEmpty()";
  }

  /** Runs once, when the streamed side has ended. */
  String finish() {
    String readsRest =
        switch (join.buffering().bufferedWork()) {
          case HARMLESS, FAILS_ON_DEMAND -> "false";
          case FAILS_BEFORE_SHUFFLE -> hasRun;
          case CHECKS_FILES -> "true";
        };
    return template(
            """
            ${beforeMatchChanges}
            ${rows}.clearRun();
            if (${readsRest}) ${rows}.skipRest();
            """)
        .set("readsRest", readsRest)
        .render();
  }

  /** Collects the rows that have the saved keys. Keys never go back, so earlier rows are passed. */
  private String seek(List<ExprCode> runKeys) {
    String row = ctx.freshName("row");
    String order = ctx.freshName("order");
    List<ExprCode> keys = Generated.overRow(ctx, join.bufferedKeys(), columns, row);
    StringBuilder compare = new StringBuilder();
    for (int i = 0; i < keys.size(); i++) {
      compare.append(
          Template.of(
                  join.isNullSafe(i)
                      ? "if (${order} == 0) ${order} = ${isNull} || ${runIsNull} ? Boolean.compare(${runIsNull}, ${isNull}) : ${comparison};\n"
                      : "if (${order} == 0) ${order} = ${comparison};\n")
              .set("order", order)
              .set("isNull", keys.get(i).isNull())
              .set("runIsNull", runKeys.get(i).isNull())
              .set(
                  "comparison",
                  ctx.genComp(
                      keyTypes.get(i), Generated.name(keys.get(i)), Generated.name(runKeys.get(i))))
              .render());
    }
    boolean firstIsEnough =
        join.condition().isEmpty() && LeftExistence.unapply(join.joinType()).isDefined();
    String body =
        template(
                """
                ${rows}.clearRun();
                for (InternalRow ${row} = ${rows}.peek(); ${row} != null; ${row} = ${rows}.peek()) {
                  ${evaluateKeys}
                  int ${order} = ${anyKeyNull} ? -1 : 0;
                  ${compare}
                  if (${order} > 0) return;
                  if (${order} == 0 && ${wanted}) ${rows}.keep(${row}); else ${rows}.skip();
                }
                """)
            .set("row", row)
            .set("evaluateKeys", Generated.evaluate(join, keys))
            .set("order", order)
            .set("anyKeyNull", matchesNothing(keys))
            .set("compare", compare)
            .set("wanted", firstIsEnough ? runSize() + " == 0" : "true")
            .render();
    return Generated.procedure(ctx, "seek", body);
  }

  /** A condition that holds if a key is NULL, unless that key is null-safe. */
  private String matchesNothing(List<ExprCode> keys) {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> join.isNullSafe(i) ? "false" : keys.get(i).isNull().toString())
        .collect(joining(" || "));
  }

  private Template template(String text) {
    return Template.of(text)
        .set("rows", rows)
        .set("hasRun", hasRun)
        .set("matchRow", matchRow)
        .set("onlyMatchLoaded", onlyMatchLoaded)
        .set("beforeMatchChanges", beforeMatchChanges);
  }
}
