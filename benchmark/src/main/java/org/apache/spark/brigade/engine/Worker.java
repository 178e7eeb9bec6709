package org.apache.spark.brigade.engine;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The child's end of a {@link PipedEngine}. Statements arrive on standard input, and each is
 * answered on standard output by a {@link Result} or by the text of its failure.
 */
public final class Worker {
  /** Runs one statement inside the child. */
  public interface Session {
    Result run(String sql) throws Exception;
  }

  /** Statements to run on several threads at once. The answer is a list with a reply for each. */
  record Batch(List<String> statements, int threads) implements Serializable {}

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
        Object request = statements.readObject();
        send(
            request instanceof Batch batch
                ? answerAll(session, batch)
                : answer(session, (String) request),
            replies);
      }
    } catch (EOFException parentIsGone) {
      System.exit(0);
    }
  }

  private static List<Object> answerAll(Session session, Batch batch) {
    ExecutorService threads = Executors.newFixedThreadPool(batch.threads());
    List<CompletableFuture<Object>> replies = new ArrayList<>();
    for (String sql : batch.statements()) {
      replies.add(CompletableFuture.supplyAsync(() -> answer(session, sql), threads));
    }
    threads.shutdown();
    return replies.stream().map(CompletableFuture::join).toList();
  }

  private static Object answer(Session session, String sql) {
    try {
      return session.run(sql);
    } catch (Exception | LinkageError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return trace.toString();
    }
  }

  private static void send(Object reply, ObjectOutputStream replies) throws IOException {
    replies.reset();
    replies.writeObject(reply);
    replies.flush();
  }
}
