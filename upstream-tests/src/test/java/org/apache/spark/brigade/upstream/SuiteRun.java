package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** The outcome of one of Spark's suites, run against the distribution in a JVM of its own. */
record SuiteRun(int tests, Set<String> failed, Path log) {
  static SuiteRun of(String suite) throws Exception {
    String className = "org.apache.spark.sql." + suite;
    DistributionJvm jvm = DistributionJvm.inNewFolder(suite);
    jvm.run(
        Map.of("SPARK_TESTING", "1"),
        List.of(
            "-Dspark.testing=1",
            "-Dspark.test.home=" + DistributionJvm.HOME,
            "org.scalatest.tools.Runner",
            "-oW",
            "-u",
            "reports",
            "-s",
            className));
    Path log = jvm.log();
    assertThat(
            Files.readAllLines(log, StandardCharsets.ISO_8859_1)
                .contains("Suites: completed 1, aborted 0"))
        .as("ran to its end: %s", log)
        .isTrue();
    return read(jvm.folder().resolve("reports/TEST-" + className + ".xml"), log);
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
