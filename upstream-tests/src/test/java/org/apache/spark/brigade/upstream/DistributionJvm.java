package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A JVM on the distribution's jars and this module's class path, with a folder of its own. */
public record DistributionJvm(Path folder) {
  private static final Path ROOT = Path.of(System.getProperty("brigade.root"));
  private static final Duration LIMIT = Duration.ofMinutes(25);

  static final Path HOME = ROOT.resolve("dist");
  static final Path MODULE = ROOT.resolve("upstream-tests");

  public static DistributionJvm inNewFolder(String prefix) throws IOException {
    return new DistributionJvm(Files.createTempDirectory(MODULE.resolve("target"), prefix + "-"));
  }

  /** The standard output. */
  public Path log() {
    return folder.resolve("output.log");
  }

  /**
   * Runs the JVM to its end and returns its exit status.
   *
   * @param arguments further JVM options, the main class and its arguments
   */
  public int run(Map<String, String> environment, List<String> arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "java",
                "@" + ROOT.resolve("build/spark-jvm-options"),
                "-ea",
                "-Xmx4g",
                "-Xss4m",
                "-XX:TieredStopAtLevel=1",
                "-XX:ReservedCodeCacheSize=512m",
                "-XX:+UseSerialGC",
                "-Dspark.ui.enabled=false",
                "-Djava.io.tmpdir=" + Files.createDirectory(folder.resolve("tmp")),
                "-cp",
                HOME + "/jars/*:" + System.getProperty("java.class.path")));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(log().toFile())
            .redirectError(folder.resolve("errors.log").toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().putAll(environment);

    Process process = builder.start();
    try {
      assertThat(process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS))
          .as("ended in time: %s", log())
          .isTrue();
      return process.exitValue();
    } finally {
      process.destroyForcibly();
    }
  }
}
