package org.apache.spark.brigade.publish;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs clean-up calls, whose failure must not fail the statement. */
public final class Chores {
  private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

  /** A {@link Runnable} that may throw an {@link IOException}. */
  @FunctionalInterface
  public interface Chore {
    void run() throws IOException;
  }

  private Chores() {}

  /** Runs a call, and logs its exception instead of throwing it. */
  public static void attempt(Chore chore) {
    try {
      chore.run();
    } catch (Exception e) {
      LOG.warn("Cannot tidy up after a write", e);
    }
  }
}
