package org.apache.spark.brigade.worker;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Gathers the metrics of Spark's tasks as they end. */
final class TaskTotals extends SparkListener {
  private long shuffledBytes;
  private long peakMemory;
  private long shuffleReaderMillis;
  private final NavigableMap<Integer, List<Long>> millisByStage = new TreeMap<>();

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
    TaskMetrics task = end.taskMetrics();
    if (task != null) {
      shuffledBytes += task.shuffleWriteMetrics().bytesWritten();
      peakMemory = Math.max(peakMemory, task.peakExecutionMemory());
      long millis = task.executorDeserializeTime() + task.executorRunTime();
      millisByStage.computeIfAbsent(end.stageId(), stage -> new ArrayList<>()).add(millis);
      shuffleReaderMillis += task.shuffleReadMetrics().recordsRead() > 0 ? millis : 0;
    }
  }

  /** The totals since the last call. */
  synchronized Map<Metric, Long> drain(int cores) {
    Map<Metric, Long> totals =
        Map.of(
            Metric.SHUFFLED_BYTES,
            shuffledBytes,
            Metric.PEAK_MEMORY,
            peakMemory,
            Metric.TASK_MILLIS,
            onCores(1, millisByStage.values()),
            Metric.SHUFFLE_READER_MILLIS,
            shuffleReaderMillis,
            Metric.LAST_STAGE_MILLIS,
            onCores(1, millisByStage.descendingMap().values().stream().limit(1).toList()),
            Metric.CLUSTER_MILLIS,
            onCores(cores, millisByStage.values()));
    shuffledBytes = 0;
    peakMemory = 0;
    shuffleReaderMillis = 0;
    millisByStage.clear();
    return totals;
  }

  /** Each task in turn, longest first, goes to the first core that is free. */
  private static long onCores(int cores, Collection<List<Long>> stages) {
    long total = 0;
    for (List<Long> tasks : stages) {
      PriorityQueue<Long> busyUntil = new PriorityQueue<>(Collections.nCopies(cores, 0L));
      tasks.stream()
          .sorted(Comparator.reverseOrder())
          .forEach(task -> busyUntil.add(busyUntil.remove() + task));
      total += Collections.max(busyUntil);
    }
    return total;
  }
}
