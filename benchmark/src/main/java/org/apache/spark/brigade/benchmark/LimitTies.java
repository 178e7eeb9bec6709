package org.apache.spark.brigade.benchmark;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Result;

/**
 * Recognises a LIMIT that cuts through rows which tie in ORDER BY, and so has many right answers.
 */
final class LimitTies {
  private static final Pattern ORDERED_LIMIT =
      Pattern.compile("(?is)(.*\\bORDER BY\\b.*)(\\sLIMIT \\d+\\s*)");

  private LimitTies() {}

  /**
   * Returns whether ties can account for answers that differ: all have as many rows, and the rows
   * that the engine returns depend on the direction in which ties are broken.
   */
  static boolean explain(List<Result> answers, String sql, Engine engine) {
    if (!ORDERED_LIMIT.matcher(sql).matches()
        || answers.stream().map(answer -> answer.rows().size()).distinct().count() > 1) {
      return false;
    }
    int columns = answers.get(0).columns().size();
    return !Answers.agree(
        engine.rows(breakTies(sql, columns, "ASC")), engine.rows(breakTies(sql, columns, "DESC")));
  }

  /** Appends every column of the result to the ORDER BY before the final LIMIT. */
  static String breakTies(String sql, int columns, String direction) {
    String ordinals =
        IntStream.rangeClosed(1, columns)
            .mapToObj(column -> ", " + column + " " + direction)
            .collect(Collectors.joining());
    return ORDERED_LIMIT.matcher(sql).replaceFirst("$1" + ordinals + "$2");
  }
}
