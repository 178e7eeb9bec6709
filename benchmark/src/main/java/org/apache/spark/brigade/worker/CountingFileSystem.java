package org.apache.spark.brigade.worker;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Metric;

/** Counts the data files that this JVM opens. Hadoop makes the instances, so counts are static. */
public final class CountingFileSystem extends NioFileSystem {
  private static final Set<Thread> threads = new HashSet<>();
  private static long opens;

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    if (Folders.isVisible(path.getName())) {
      count();
    }
    return super.open(path, bufferSize);
  }

  private static synchronized void count() {
    opens++;
    threads.add(Thread.currentThread());
  }

  /** The counts since the last call. */
  static synchronized Map<Metric, Long> drain() {
    Map<Metric, Long> counts =
        Map.of(Metric.FILE_OPENS, opens, Metric.OPENING_THREADS, (long) threads.size());
    opens = 0;
    threads.clear();
    return counts;
  }
}
