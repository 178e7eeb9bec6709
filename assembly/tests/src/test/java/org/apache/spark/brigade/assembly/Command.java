package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A program to run to its end, with its output kept in files in its working directory. */
final class Command {
  private static final Duration LIMIT = Duration.ofMinutes(10);

  record Result(int exitCode, String output, String errors) {}

  private final Path directory;
  private final ProcessBuilder builder;
  private String input = "";

  Command(Path directory, Object program, Object... arguments) {
    this.directory = directory;
    builder =
        new ProcessBuilder(new ArrayList<>(List.of(program.toString())))
            .directory(directory.toFile());
    // A developer's own cluster must stay out of the tests.
    builder.environment().keySet().removeIf(name -> name.matches("(SPARK|HADOOP|YARN|HIVE)_.*"));
    environment("SPARK_LOCAL_IP", Loopback.HOST);
    arguments(arguments);
  }

  Command arguments(Object... arguments) {
    Arrays.stream(arguments).map(Object::toString).forEach(builder.command()::add);
    return this;
  }

  Command environment(String name, Object value) {
    builder.environment().put(name, value.toString());
    return this;
  }

  Command input(String text) {
    input = text;
    return this;
  }

  Result run() throws IOException, InterruptedException {
    Path logs = Files.createTempDirectory(directory, "command-");
    Path output = logs.resolve("stdout");
    Path errors = logs.resolve("stderr");
    Process process =
        builder
            .redirectInput(Files.writeString(logs.resolve("stdin"), input).toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      throw new AssertionError(builder.command() + " did not end. See " + logs);
    }
    return new Result(process.exitValue(), Files.readString(output), Files.readString(errors));
  }

  Result succeed() throws IOException, InterruptedException {
    Result result = run();
    assertThat(result.exitCode())
        .as("exit code of %s%n%s%n%s", builder.command(), result.output(), result.errors())
        .isZero();
    return result;
  }

  /** Runs a command that must fail, and returns its standard error. */
  String refusal() throws IOException, InterruptedException {
    Result result = run();
    assertThat(result.exitCode()).as("exit code of %s", builder.command()).isNotZero();
    return result.errors();
  }
}
