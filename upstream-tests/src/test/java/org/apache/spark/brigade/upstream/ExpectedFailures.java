package org.apache.spark.brigade.upstream;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The list of Spark's tests that must fail, by suite. */
public record ExpectedFailures(Map<String, Set<String>> bySuite) {
  private static final String SEPARATOR = " | ";

  public static ExpectedFailures parse(List<String> lines, List<String> knownSuites) {
    Map<String, Set<String>> bySuite = new HashMap<>();
    for (String line : lines) {
      // A test's name may itself hold the separator.
      int first = line.indexOf(SEPARATOR);
      int last = line.lastIndexOf(SEPARATOR);
      if (first == last || line.substring(last + SEPARATOR.length()).isBlank()) {
        throw new IllegalArgumentException("Not SUITE | TEST | REASON: " + line);
      }
      String suite = line.substring(0, first);
      if (!knownSuites.contains(suite)) {
        throw new IllegalArgumentException("Not among those that run: " + suite);
      }
      bySuite
          .computeIfAbsent(suite, name -> new TreeSet<>())
          .add(line.substring(first + SEPARATOR.length(), last));
    }
    return new ExpectedFailures(bySuite);
  }

  /** Says how the tests that failed differ from the list. */
  public List<String> surprises(String suite, Set<String> failed) {
    Set<String> listed = bySuite.getOrDefault(suite, Set.of());
    return Stream.concat(
            failed.stream()
                .filter(test -> !listed.contains(test))
                .map(test -> "failed, not listed: " + suite + SEPARATOR + test),
            listed.stream()
                .filter(test -> !failed.contains(test))
                .map(test -> "listed, did not fail: " + suite + SEPARATOR + test))
        .toList();
  }
}
