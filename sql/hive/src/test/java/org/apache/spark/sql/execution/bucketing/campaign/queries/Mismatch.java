package org.apache.spark.sql.execution.bucketing.campaign.queries;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multisets;
import java.util.List;

/** Describes a wrong answer to a random query. */
record Mismatch(RandomQuery query, Answer ours, Answer twin) {
  private static final int ROWS_SHOWN = 5;
  private static final int LINES_OF_ERROR = 15;

  @Override
  public String toString() {
    return query.settings().entrySet().stream()
            .map(setting -> "SET " + setting + ";\n")
            .collect(joining())
        + query
            .observed()
            .map(
                sql -> "-- The view observed has the metrics count(*) and sum(v) of: " + sql + "\n")
            .orElse("")
        + query.sql()
        + ";\n"
        + describe("Ours", ours, twin)
        + describe("The twin", twin, ours);
  }

  private static String describe(String side, Answer answer, Answer other) {
    String result =
        answer
            .error()
            .map(error -> "failed with " + answer.condition() + ":\n" + trace(error))
            .orElseGet(
                () ->
                    "gave %d rows, of which the other lacks:%n%s"
                        .formatted(answer.rows().size(), firstExtra(answer.rows(), other.rows())));
    return "== %s %s%n%s%n"
        .formatted(
            side,
            result,
            answer
                .plan()
                .map(plan -> plan.toString().split("\\+- == Initial Plan ==")[0])
                .orElse(""));
  }

  private static String trace(Throwable error) {
    return Throwables.getStackTraceAsString(Throwables.getRootCause(error))
        .lines()
        .limit(LINES_OF_ERROR)
        .collect(joining("\n"));
  }

  private static String firstExtra(List<String> rows, List<String> others) {
    return Multisets.difference(LinkedHashMultiset.create(rows), LinkedHashMultiset.create(others))
        .stream()
        .limit(ROWS_SHOWN)
        .collect(joining("\n"));
  }
}
