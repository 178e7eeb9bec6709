package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the suites that the property "suites" names, two at a time. By default these are the tests
 * in fixes.txt, which go by the name "fixes", and the suites in suites.txt. The name "all" adds
 * those in long-suites.txt.
 */
@Tag("slow")
class UpstreamSuitesTest {
  private static final String FIXES = "fixes";
  private static final ExecutorService JVMS = Executors.newFixedThreadPool(2);

  @AfterAll
  static void stopJvms() {
    JVMS.shutdownNow();
  }

  @TestFactory
  List<DynamicTest> onlyTheListedTestsFail() throws IOException {
    List<String> sample =
        Stream.concat(Stream.of(FIXES), ListFile.entries("suites.txt").stream()).toList();
    List<String> all =
        Stream.concat(ListFile.entries("long-suites.txt").stream(), sample.stream()).toList();
    Map<String, List<String>> fixes = readFixes();
    ExpectedFailures expected =
        ExpectedFailures.parse(
            ListFile.entries("expected-failures.txt"),
            Stream.concat(all.stream(), fixes.keySet().stream()).toList());
    String named = System.getProperty("suites", "");
    List<String> names =
        switch (named) {
          case "" -> sample;
          case "all" -> all;
          default -> List.of(named.split(","));
        };

    List<DynamicTest> checks = new ArrayList<>();
    for (String name : names) {
      Map<String, List<String>> selection = name.equals(FIXES) ? fixes : Map.of(name, List.of());
      Future<Map<String, SuiteRun>> runs = JVMS.submit(() -> SuiteRun.of(name, selection));
      for (String suite : selection.keySet()) {
        checks.add(
            DynamicTest.dynamicTest(suite, () -> check(suite, runs.get().get(suite), expected)));
      }
    }
    return checks;
  }

  /** Returns the parts of test names that fixes.txt gives for each suite. */
  private static Map<String, List<String>> readFixes() throws IOException {
    Map<String, List<String>> fixes = new LinkedHashMap<>();
    for (String line : ListFile.entries(FIXES + ".txt")) {
      List<String> fields = List.of(line.split(" \\| ", 2));
      fixes
          .computeIfAbsent(fields.get(0), suite -> new ArrayList<>())
          .addAll(fields.subList(1, fields.size()));
    }
    return fixes;
  }

  private static void check(String suite, SuiteRun run, ExpectedFailures expected) {
    System.out.printf("%s: %d tests, of which %d fail%n", suite, run.tests(), run.failed().size());
    assertThat(run.tests()).as("tests in %s", run.log()).isPositive();
    List<String> surprises = expected.surprises(suite, run.failed());
    assertThat(surprises)
        .withFailMessage("See %s%n%s", run.log(), String.join("\n", surprises))
        .isEmpty();
  }
}
