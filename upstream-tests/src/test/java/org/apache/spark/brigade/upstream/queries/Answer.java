package org.apache.spark.brigade.upstream.queries;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A query's rows or error, as a golden file records it.
 *
 * @param text a line for each row with tabs between its values, or the error's condition
 */
record Answer(boolean isError, String text) {
  /** A sum of doubles differs in its last digits with the order of its terms. */
  private static final double RELATIVE_TOLERANCE = 1e-12;

  static Answer ofRows(String text) {
    return new Answer(false, text.stripTrailing());
  }

  static Answer ofError(String condition) {
    return new Answer(true, condition);
  }

  Answer sorted() {
    return new Answer(isError, text.lines().sorted().collect(Collectors.joining("\n")));
  }

  long rowCount() {
    return isError ? 0 : text.lines().count();
  }

  /** Whether there is more than the NULLs and zeros that aggregates give for no input. */
  boolean hasValues() {
    return !isError && Pattern.compile("\\s+").splitAsStream(text).anyMatch(Answer::isValue);
  }

  private static boolean isValue(String word) {
    return !word.isEmpty() && !word.equals("NULL") && !word.equals("0");
  }

  /** Compares row by row. Only the columns of type double, by position, have a tolerance. */
  boolean agreesWith(Answer other, Set<Integer> doubleColumns) {
    return isError == other.isError && firstDifference(other, doubleColumns).isEmpty();
  }

  /** The index of the first row that differs. */
  Optional<Integer> firstDifference(Answer other, Set<Integer> doubleColumns) {
    List<String> ours = text.lines().toList();
    List<String> theirs = other.text.lines().toList();
    int common = Math.min(ours.size(), theirs.size());
    for (int row = 0; row < common; row++) {
      if (!rowsAgree(ours.get(row), theirs.get(row), doubleColumns)) {
        return Optional.of(row);
      }
    }
    return ours.size() == theirs.size() ? Optional.empty() : Optional.of(common);
  }

  private static boolean rowsAgree(String left, String right, Set<Integer> doubleColumns) {
    String[] ours = left.split("\t", -1);
    String[] theirs = right.split("\t", -1);
    return ours.length == theirs.length
        && IntStream.range(0, ours.length)
            .allMatch(
                column ->
                    ours[column].equals(theirs[column])
                        || (doubleColumns.contains(column)
                            && areClose(ours[column], theirs[column])));
  }

  private static boolean areClose(String left, String right) {
    try {
      double expected = Double.parseDouble(left);
      double actual = Double.parseDouble(right);
      return Math.abs(expected - actual) < RELATIVE_TOLERANCE * Math.abs(expected);
    } catch (NumberFormatException notNumbers) {
      return false;
    }
  }
}
