package org.apache.spark.brigade.worker;

import java.util.Map;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Gathers the metrics of Spark's tasks as they end. */
final class TaskTotals extends SparkListener {
  private long shuffledBytes;
  private long peakMemory;

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
    TaskMetrics task = end.taskMetrics();
    if (task != null) {
      shuffledBytes += task.shuffleWriteMetrics().bytesWritten();
      peakMemory = Math.max(peakMemory, task.peakExecutionMemory());
    }
  }

  /** The totals since the last call. */
  synchronized Map<Metric, Long> drain() {
    Map<Metric, Long> totals =
        Map.of(Metric.SHUFFLED_BYTES, shuffledBytes, Metric.PEAK_MEMORY, peakMemory);
    shuffledBytes = 0;
    peakMemory = 0;
    return totals;
  }
}
