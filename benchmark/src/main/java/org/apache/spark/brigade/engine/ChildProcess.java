package org.apache.spark.brigade.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** A process that works and logs in a folder of its own, and does not outlive this JVM. */
final class ChildProcess implements AutoCloseable {
  private static final String LOG = "process.log";
  private static final Duration STARTUP_LIMIT = Duration.ofMinutes(10);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  private final Process process;
  private final Path log;

  private ChildProcess(ProcessBuilder builder, Path folder) throws IOException {
    Files.createDirectories(folder);
    log = folder.resolve(LOG);
    process = builder.directory(folder.toFile()).start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  /** Starts a process whose whole output is its log. */
  static ChildProcess server(ProcessBuilder builder, Path folder) throws IOException {
    builder.redirectErrorStream(true).redirectOutput(folder.resolve(LOG).toFile());
    return new ChildProcess(builder, folder);
  }

  /** Starts a process that we talk to over its standard input and output. */
  static ChildProcess piped(ProcessBuilder builder, Path folder) throws IOException {
    return new ChildProcess(builder.redirectError(folder.resolve(LOG).toFile()), folder);
  }

  OutputStream input() {
    return process.getOutputStream();
  }

  InputStream output() {
    return process.getInputStream();
  }

  Path log() {
    return log;
  }

  void awaitLog(String text) throws IOException {
    Instant deadline = Instant.now().plus(STARTUP_LIMIT);
    while (!Files.readString(log, ISO_8859_1).contains(text)) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        close();
        throw new IOException("The server did not start; see " + log);
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  /** Ends the process's input, and waits until it has exited. */
  void finish() throws IOException {
    input().close();
    process.onExit().join();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
