package org.apache.spark.brigade.publish;

import java.io.IOException;
import java.time.Duration;

/** The time of one process. It is never compared with another's, nor with the file system's. */
public interface Clock {
  /** As {@link System#nanoTime}. */
  long nanos();

  /** Sleeps for a random part of this time, so that two writers do not collide for ever. */
  void pause(Duration longest) throws IOException;
}
