package org.apache.spark.brigade.engine;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Path;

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
  public synchronized Result run(String sql) {
    Object reply;
    try {
      statements.writeObject(sql);
      statements.flush();
      reply = replies.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The engine died; see " + process.log(), e);
    }
    if (reply instanceof Result result) {
      return result;
    }
    throw new IllegalStateException(
        "%s%nfailed (see %s) with %s".formatted(sql, process.log(), reply));
  }

  @Override
  public void close() {
    process.close();
  }
}
