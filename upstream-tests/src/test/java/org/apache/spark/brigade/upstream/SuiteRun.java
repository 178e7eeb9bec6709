package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** The outcome of one of Spark's suites, run against the distribution in a JVM of its own. */
record SuiteRun(int tests, Set<String> failed, Path log) {
  static final Path ROOT = Path.of(System.getProperty("brigade.root"));

  private static final Duration LIMIT = Duration.ofMinutes(25);

  static SuiteRun of(String suite) throws Exception {
    Path folder = Files.createTempDirectory(ROOT.resolve("upstream-tests/target"), suite + "-");
    Path log = folder.resolve("output.log");
    String className = "org.apache.spark.sql." + suite;
    ProcessBuilder builder =
        new ProcessBuilder(command(className, Files.createDirectory(folder.resolve("tmp"))))
            .directory(folder.toFile())
            .redirectOutput(log.toFile())
            .redirectError(folder.resolve("errors.log").toFile());
    builder.environment().putAll(Map.of("SPARK_LOCAL_IP", "127.0.0.1", "SPARK_TESTING", "1"));

    Process process = builder.start();
    try {
      assertThat(process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS))
          .as("ended in time: %s", log)
          .isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(
            Files.readAllLines(log, StandardCharsets.ISO_8859_1)
                .contains("Suites: completed 1, aborted 0"))
        .as("ran to its end: %s", log)
        .isTrue();
    return read(folder.resolve("reports/TEST-" + className + ".xml"), log);
  }

  private static List<String> command(String className, Path temporary) {
    Path home = ROOT.resolve("dist");
    return List.of(
        "java",
        "@" + ROOT.resolve("build/spark-jvm-options"),
        "-ea",
        "-Xmx4g",
        "-Xss4m",
        "-XX:TieredStopAtLevel=1",
        "-XX:ReservedCodeCacheSize=512m",
        "-XX:+UseSerialGC",
        "-Dspark.testing=1",
        "-Dspark.test.home=" + home,
        "-Dspark.ui.enabled=false",
        "-Djava.io.tmpdir=" + temporary,
        "-cp",
        home + "/jars/*:" + System.getProperty("java.class.path"),
        "org.scalatest.tools.Runner",
        "-oW",
        "-u",
        "reports",
        "-s",
        className);
  }

  private static SuiteRun read(Path report, Path log) throws Exception {
    NodeList tests =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(report.toFile())
            .getElementsByTagName("testcase");
    Set<String> failed = new TreeSet<>();
    for (int index = 0; index < tests.getLength(); index++) {
      Element test = (Element) tests.item(index);
      if (test.getElementsByTagName("failure").getLength() > 0) {
        failed.add(test.getAttribute("name"));
      }
    }
    return new SuiteRun(tests.getLength(), failed, log);
  }
}
