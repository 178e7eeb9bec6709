package org.apache.spark.brigade.engine;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.Callable;

/**
 * The child's end of a {@link PipedEngine}. Statements arrive on standard input, and each is
 * answered on standard output by a {@link Result} or by the text of its failure.
 */
public final class Worker {
  /** Runs one statement inside the child. */
  public interface Session {
    Result run(String sql) throws Exception;
  }

  private Worker() {}

  /** Opens the session and serves it until standard input ends. */
  public static void serve(Callable<Session> opener) throws Exception {
    ObjectOutputStream replies = new ObjectOutputStream(System.out);
    // Engines print as they please, which would corrupt the replies.
    System.setOut(System.err);
    Session session = opener.call();
    ObjectInputStream statements = new ObjectInputStream(System.in);
    try {
      while (true) {
        answer(session, (String) statements.readObject(), replies);
      }
    } catch (EOFException parentIsGone) {
      System.exit(0);
    }
  }

  private static void answer(Session session, String sql, ObjectOutputStream replies)
      throws IOException {
    Object reply;
    try {
      reply = session.run(sql);
    } catch (Exception | LinkageError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      reply = trace.toString();
    }
    replies.reset();
    replies.writeObject(reply);
    replies.flush();
  }
}
