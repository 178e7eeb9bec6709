package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Runs the suites that the property "suites" names, or else all in suites.txt, two at a time. */
@Tag("slow")
class UpstreamSuitesTest {
  private static final ExecutorService JVMS = Executors.newFixedThreadPool(2);

  @AfterAll
  static void stopJvms() {
    JVMS.shutdownNow();
  }

  @TestFactory
  List<DynamicTest> onlyTheListedTestsFail() throws IOException {
    List<String> known = ListFile.entries("suites.txt");
    ExpectedFailures expected =
        ExpectedFailures.parse(ListFile.entries("expected-failures.txt"), known);
    String named = System.getProperty("suites", "");
    List<DynamicTest> checks = new ArrayList<>();
    for (String suite : named.isEmpty() ? known : List.of(named.split(","))) {
      Future<SuiteRun> run = JVMS.submit(() -> SuiteRun.of(suite));
      checks.add(DynamicTest.dynamicTest(suite, () -> check(suite, run.get(), expected)));
    }
    return checks;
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
