package org.apache.spark.brigade.peers;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rows of a key {@code k} and a value {@code v}, and the answers that queries on them must give.
 */
record Pairs(List<Pair> pairs) {
  record Pair(int key, int value) {}

  private static final int DISTINCT_KEYS = 41;

  /** One row for each value in a range, with keys that are unordered, repeat and go below zero. */
  static Pairs withValues(int from, int until) {
    return new Pairs(
        IntStream.range(from, until)
            .mapToObj(value -> new Pair(value * 17 % DISTINCT_KEYS - 10, value))
            .toList());
  }

  /** One row for each key that {@link #withValues} can give. */
  static Pairs everyKey() {
    return withValues(0, DISTINCT_KEYS);
  }

  Pairs plus(Pairs more) {
    return new Pairs(Stream.concat(pairs.stream(), more.pairs.stream()).toList());
  }

  Pairs whereKey(IntPredicate test) {
    return new Pairs(pairs.stream().filter(pair -> test.test(pair.key())).toList());
  }

  /** A VALUES clause that Spark, Hive and Trino all take. */
  String sql() {
    return pairs.stream()
        .map(pair -> "(" + pair.key() + ", " + pair.value() + ")")
        .collect(Collectors.joining(", ", "VALUES ", ""));
  }

  /** The answer to {@code SELECT k, v}. */
  List<List<String>> rows() {
    return pairs.stream().map(pair -> row(pair.key(), pair.value())).toList();
  }

  static String joinQuery(String left, String right) {
    return "SELECT l.k, l.v, r.v FROM %s l JOIN %s r ON l.k = r.k".formatted(left, right);
  }

  /** The answer to {@link #joinQuery}. */
  List<List<String>> join(Pairs right) {
    List<List<String>> rows = new ArrayList<>();
    for (Pair pair : pairs) {
      for (Pair match : right.whereKey(key -> key == pair.key()).pairs) {
        rows.add(row(pair.key(), pair.value(), match.value()));
      }
    }
    return rows;
  }

  private static List<String> row(int... values) {
    return IntStream.of(values).mapToObj(Integer::toString).toList();
  }
}
