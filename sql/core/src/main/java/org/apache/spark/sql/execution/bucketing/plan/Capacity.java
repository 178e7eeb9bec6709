package org.apache.spark.sql.execution.bucketing.plan;

import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.Utils;

/** The cores that the application can get, and the heap that each of its tasks has. */
record Capacity(int cores, long taskHeap) {
  /** The rest is left to Spark's own operators and to user code. */
  private static final double MERGE_SHARE_OF_HEAP = 0.3;

  static Capacity of(SparkSession session) {
    SparkContext context = session.sparkContext();
    int present = session.leafNodeDefaultParallelism();
    if (context.isLocal()) {
      return new Capacity(present, Runtime.getRuntime().maxMemory() / context.defaultParallelism());
    }
    int executors = Math.max(1, context.getExecutorIds().size());
    return ofCluster(
        context.conf(), present, executors, session.sessionState().conf().numShufflePartitions());
  }

  /**
   * @param present the cores that have registered so far, on so many executors
   * @param unbounded what to assume where dynamic allocation has no limit
   */
  static Capacity ofCluster(SparkConf conf, int present, int executors, int unbounded) {
    // A standalone executor takes all the cores of its worker, the others one.
    boolean standalone = conf.get("spark.master", "").startsWith("spark://");
    int executorCores = conf.getInt("spark.executor.cores", standalone ? present / executors : 1);
    long slots = Math.max(1, executorCores / conf.getInt("spark.task.cpus", 1));
    long cores;
    if (Utils.isDynamicAllocationEnabled(conf)) {
      int most = conf.getInt("spark.dynamicAllocation.maxExecutors", Integer.MAX_VALUE);
      cores = most == Integer.MAX_VALUE ? Math.max(present, unbounded) : most * slots;
    } else {
      int instances = conf.getInt("spark.executor.instances", 0);
      cores = instances > 0 ? instances * slots : conf.getInt("spark.cores.max", present);
    }
    long heap = (long) SparkContext$.MODULE$.executorMemoryInMb(conf) << 20;
    return new Capacity((int) Math.min(Math.max(1, cores), Integer.MAX_VALUE), heap / slots);
  }

  /** The memory that all the merges of one task may hold in open readers. */
  long mergeBytes() {
    return (long) (taskHeap * MERGE_SHARE_OF_HEAP);
  }
}
