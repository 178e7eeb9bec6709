package org.apache.spark.sql.execution.bucketing.testing;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;

/** Counts the queries that spill to disk, without waiting for the listener bus after each. */
public final class SpillWatch extends SparkListener implements AutoCloseable {
  private static final String QUERY = "brigade.watched.query";

  private final SparkContext context;
  private final ConcurrentHashMap<Integer, String> queryOfStage = new ConcurrentHashMap<>();
  private final Set<String> spilled = ConcurrentHashMap.newKeySet();

  public SpillWatch(SparkContext context) {
    this.context = context;
    context.addSparkListener(this);
  }

  public <T> T watch(int number, Supplier<T> query) {
    context.setLocalProperty(QUERY, String.valueOf(number));
    try {
      return query.get();
    } finally {
      context.setLocalProperty(QUERY, null);
    }
  }

  public int queriesThatSpilled() {
    Outcome.drain(context);
    return spilled.size();
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    if (event.properties() != null && event.properties().getProperty(QUERY) != null) {
      queryOfStage.put(event.stageInfo().stageId(), event.properties().getProperty(QUERY));
    }
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    String query = queryOfStage.remove(event.stageInfo().stageId());
    if (query != null && event.stageInfo().taskMetrics().diskBytesSpilled() > 0) {
      spilled.add(query);
    }
  }

  @Override
  public void close() {
    context.removeSparkListener(this);
  }
}
