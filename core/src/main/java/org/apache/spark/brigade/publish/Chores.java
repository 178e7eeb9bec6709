package org.apache.spark.brigade.publish;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the calls whose failure is no reason to fail a statement. */
public final class Chores {
  private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

  /** A call that tidies up. */
  @FunctionalInterface
  public interface Chore {
    void run() throws IOException;
  }

  private Chores() {}

  /** Logs a failure. */
  public static void attempt(Chore chore) {
    try {
      chore.run();
    } catch (Exception e) {
      LOG.warn("Cannot tidy up after a write", e);
    }
  }
}
