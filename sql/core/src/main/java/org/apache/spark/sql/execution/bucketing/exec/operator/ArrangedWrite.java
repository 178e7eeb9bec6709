package org.apache.spark.sql.execution.bucketing.exec.operator;

/** All that planning and execution know of the write above an {@link ArrangeBucketsExec}. */
public interface ArrangedWrite {
  /** Whether this is the write of a REBUCKET TABLE. */
  boolean rebuckets();

  /** Throws if the rows are asked for by anything but Brigade's own insert. */
  void requireRunning();
}
