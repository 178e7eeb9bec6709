package org.apache.spark.sql.execution.bucketing.exec.scan;

import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Adds up short times for a metric that counts whole milliseconds. */
public final class Stopwatch {
  private final SQLMetric millis;
  private long start;
  private long nanos;

  public Stopwatch(SQLMetric millis) {
    this.millis = millis;
  }

  public void start() {
    start = System.nanoTime();
  }

  public void stop() {
    long reported = TimeUnit.NANOSECONDS.toMillis(nanos);
    nanos += System.nanoTime() - start;
    millis.add(TimeUnit.NANOSECONDS.toMillis(nanos) - reported);
  }
}
