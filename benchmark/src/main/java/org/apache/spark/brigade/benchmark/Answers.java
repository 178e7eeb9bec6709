package org.apache.spark.brigade.benchmark;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares the rows of two engines, which may order them, and add up doubles, differently. */
final class Answers {
  private static final Pattern FRACTION = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");
  private static final double RELATIVE_TOLERANCE = 1e-9;

  private Answers() {}

  /** Rows that differ only in their fractions must come in the same order on both sides. */
  static boolean agree(List<List<String>> left, List<List<String>> right) {
    List<List<String>> first = sorted(left);
    List<List<String>> second = sorted(right);
    return first.size() == second.size()
        && IntStream.range(0, first.size()).allMatch(i -> rowsAgree(first.get(i), second.get(i)));
  }

  private static List<List<String>> sorted(List<List<String>> rows) {
    return rows.stream().sorted(Comparator.comparing(Answers::exactValues)).toList();
  }

  private static String exactValues(List<String> row) {
    return row.stream().filter(value -> !isFraction(value)).collect(Collectors.joining("\t"));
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
