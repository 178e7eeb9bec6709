package org.apache.spark.brigade.engine;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a statement returned and what it cost.
 *
 * @param rows every value as text, with {@code NULL} for a null
 * @param plan the plan that ran; empty for engines other than Spark, which show theirs through
 *     EXPLAIN
 * @param metrics those that the engine counts
 */
public record Result(
    List<String> columns,
    List<List<String>> rows,
    String plan,
    Duration elapsed,
    Map<Metric, Long> metrics)
    implements Serializable {
  public static final String NULL = "NULL";

  public List<String> column(String name) {
    int index = columns.indexOf(name);
    if (index < 0) {
      throw new IllegalArgumentException("No column " + name + " among " + columns);
    }
    return rows.stream().map(row -> row.get(index)).toList();
  }

  public long metric(Metric metric) {
    return Objects.requireNonNull(metrics.get(metric), () -> "The engine does not count " + metric);
  }

  public double seconds() {
    return elapsed.toNanos() / 1e9;
  }
}
