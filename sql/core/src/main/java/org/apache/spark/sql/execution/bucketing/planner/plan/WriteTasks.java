package org.apache.spark.sql.execution.bucketing.planner.plan;

import org.apache.spark.sql.execution.bucketing.exec.operator.ArrangeBucketsExec;

/** Chooses the number of tasks for a write that has to shuffle. */
final class WriteTasks {
  private static final double TASK_BYTES = 4 << 20;
  private static final int FEW_TASKS = 32;

  private WriteTasks() {}

  /** One task a bucket; more for dynamic partitions, and fewer for a few rows in many buckets. */
  static int of(ArrangeBucketsExec rows, int count, Capacity capacity) {
    double bySize = PlanSizes.bytes(rows).orElse(Double.POSITIVE_INFINITY) / TASK_BYTES;
    double worthwhile = Math.max(capacity.cores(), Math.ceil(bySize));
    if (count > Math.max(FEW_TASKS, 2 * worthwhile)) {
      return (int) worthwhile;
    }
    double wanted =
        rows.spreadBy().isEmpty() ? 1 : Math.min(worthwhile, rows.conf().numShufflePartitions());
    return count * (int) Math.ceil(wanted / count);
  }
}
