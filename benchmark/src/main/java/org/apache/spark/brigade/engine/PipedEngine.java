package org.apache.spark.brigade.engine;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** An engine in a child process, with a class path of its own, whose main runs {@link Worker}. */
public final class PipedEngine implements Engine {
  private final ChildProcess process;
  private final ObjectOutputStream statements;
  private final ObjectInputStream replies;

  public PipedEngine(ProcessBuilder command, Path folder) throws IOException {
    process = ChildProcess.piped(command, folder);
    try {
      statements = new ObjectOutputStream(process.input());
      replies = new ObjectInputStream(process.output());
    } catch (IOException e) {
      process.close();
      throw new IOException("The engine did not start; see " + process.log(), e);
    }
  }

  @Override
  public Result run(String sql) {
    return resultOf(sql, ask(sql));
  }

  /**
   * Runs the statements in one session, on several threads at once, and throws at the end if any
   * failed. The metrics of statements that overlap are mixed.
   */
  public List<Result> runSideBySide(List<String> batch, int threads) {
    List<?> answers = (List<?>) ask(new Worker.Batch(List.copyOf(batch), threads));
    return IntStream.range(0, batch.size())
        .mapToObj(index -> resultOf(batch.get(index), answers.get(index)))
        .toList();
  }

  private synchronized Object ask(Object request) {
    try {
      statements.writeObject(request);
      statements.flush();
      return replies.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The engine died; see " + process.log(), e);
    }
  }

  private Result resultOf(String sql, Object reply) {
    if (reply instanceof Result result) {
      return result;
    }
    throw new IllegalStateException(
        "%s%nfailed (see %s) with %s".formatted(sql, process.log(), reply));
  }

  /** Lets the engine shut down in order, where {@link #close} kills it. */
  public void finish() throws IOException {
    process.finish();
  }

  @Override
  public void close() {
    process.close();
  }
}
