package org.apache.spark.sql.execution.bucketing.exec.scan;

import java.io.Serializable;

/**
 * The memory and the number of files that all the open readers of one task may hold. The memory
 * shrinks with the room that cached data takes.
 */
public record ReaderLimits(long bytes, int files) implements Serializable {
  /** For a scan that keeps no order, and so has one reader open at a time, as stock's scan has. */
  public static final ReaderLimits NONE = new ReaderLimits(Long.MAX_VALUE, Integer.MAX_VALUE);
}
