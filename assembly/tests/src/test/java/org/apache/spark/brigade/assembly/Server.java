package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;

/** A server that is started and stopped through its scripts in sbin/. */
final class Server implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private final Command stop;
  private final ProcessHandle process;

  private Server(Command stop, ProcessHandle process) {
    this.stop = stop;
    this.process = process;
  }

  /** Returns once the server listens on the port. An installation runs one server at a time. */
  static Server start(Installation spark, String name, int port, Object... arguments)
      throws IOException, InterruptedException {
    spark.command("sbin/start-" + name + ".sh", arguments).succeed();
    String pid = Files.readString(Build.list(spark.folder().resolve("pids")).get(0)).trim();
    String failure = "The " + name + " did not start. See " + spark.folder().resolve("logs");
    ProcessHandle process =
        ProcessHandle.of(Long.parseLong(pid)).orElseThrow(() -> new AssertionError(failure));
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (!Loopback.isListening(port)) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        process.destroyForcibly();
        throw new AssertionError(failure);
      }
      Thread.sleep(250);
    }
    return new Server(spark.command("sbin/stop-" + name + ".sh"), process);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    try {
      stop.succeed();
      assertThat(process.onExit())
          .as("the end of the server")
          .succeedsWithin(Duration.ofMinutes(1));
    } finally {
      process.destroyForcibly();
    }
  }
}
