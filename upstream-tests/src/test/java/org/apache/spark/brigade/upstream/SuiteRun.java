package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** The outcome of one of Spark's suites, run against the distribution. */
record SuiteRun(int tests, Set<String> failed, Path log) {
  private static final String PACKAGE = "org.apache.spark.sql.";

  /**
   * Runs suites one after another in a new JVM.
   *
   * @param selection for each suite, parts of the names of the tests to run, or none to run all
   */
  static Map<String, SuiteRun> of(String name, Map<String, List<String>> selection)
      throws Exception {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-Dspark.testing=1",
                "-Dspark.test.home=" + DistributionJvm.HOME,
                "org.scalatest.tools.Runner",
                "-oW",
                "-u",
                "reports"));
    selection.forEach(
        (suite, parts) -> {
          arguments.addAll(List.of("-s", PACKAGE + suite));
          parts.forEach(part -> arguments.addAll(List.of("-z", part)));
        });
    DistributionJvm jvm = DistributionJvm.inNewFolder(name);
    jvm.run(Map.of("SPARK_TESTING", "1"), arguments);
    Path log = jvm.log();
    assertThat(
            Files.readAllLines(log, StandardCharsets.ISO_8859_1)
                .contains("Suites: completed " + selection.size() + ", aborted 0"))
        .as("ran to its end: %s", log)
        .isTrue();

    Map<String, SuiteRun> runs = new HashMap<>();
    for (String suite : selection.keySet()) {
      runs.put(suite, read(jvm.folder().resolve("reports/TEST-" + PACKAGE + suite + ".xml"), log));
    }
    return runs;
  }

  private static SuiteRun read(Path report, Path log) throws Exception {
    NodeList tests =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(report.toFile())
            .getElementsByTagName("testcase");
    Set<String> failed = new TreeSet<>();
    int canceled = 0;
    for (int index = 0; index < tests.getLength(); index++) {
      Element test = (Element) tests.item(index);
      canceled += test.getElementsByTagName("skipped").getLength();
      if (test.getElementsByTagName("failure").getLength() > 0) {
        failed.add(test.getAttribute("name"));
      }
    }
    return new SuiteRun(tests.getLength() - canceled, failed, log);
  }
}
