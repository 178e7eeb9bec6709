package org.apache.spark.brigade.benchmark;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares the rows of two engines, which may order them, and add up doubles, differently. */
final class Answers {
  private static final Pattern FRACTION = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");
  private static final double RELATIVE_TOLERANCE = 1e-9;

  private Answers() {}

  static boolean agree(List<List<String>> left, List<List<String>> right) {
    List<List<String>> first = sorted(left);
    List<List<String>> second = sorted(right);
    return first.size() == second.size()
        && IntStream.range(0, first.size()).allMatch(i -> rowsAgree(first.get(i), second.get(i)));
  }

  private static List<List<String>> sorted(List<List<String>> rows) {
    return rows.stream().sorted(Comparator.comparing(Answers::sortKey)).toList();
  }

  /** Fractions come last and as floats, so that rounding errors do not decide the order. */
  private static String sortKey(List<String> row) {
    return Stream.concat(
            row.stream().filter(value -> !isFraction(value)),
            row.stream().filter(Answers::isFraction).map(value -> Float.valueOf(value).toString()))
        .collect(Collectors.joining("\t"));
  }

  private static boolean rowsAgree(List<String> left, List<String> right) {
    return left.size() == right.size()
        && IntStream.range(0, left.size()).allMatch(i -> valuesAgree(left.get(i), right.get(i)));
  }

  private static boolean valuesAgree(String left, String right) {
    if (!isFraction(left) || !isFraction(right)) {
      return left.equals(right);
    }
    double expected = Double.parseDouble(left);
    return Math.abs(expected - Double.parseDouble(right))
        <= RELATIVE_TOLERANCE * Math.abs(expected);
  }

  private static boolean isFraction(String value) {
    return FRACTION.matcher(value).matches();
  }
}
