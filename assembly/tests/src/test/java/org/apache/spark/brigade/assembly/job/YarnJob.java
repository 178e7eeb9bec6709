package org.apache.spark.brigade.assembly.job;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs a script, then watches a join of its tables. Arguments: the script, and the report's file.
 */
public final class YarnJob extends SparkListener {
  private static final String JOIN =
      "SELECT customer, quantity FROM orders JOIN items ON id = order_id";

  private final AtomicLong shuffleBytes = new AtomicLong();

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    shuffleBytes.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
  }

  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().getOrCreate();
    SparkContext context = spark.sparkContext();
    List<String> report = ScriptJob.run(spark, Path.of(arguments[0]));

    YarnJob listener = new YarnJob();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    Dataset<Row> join = spark.sql(JOIN);
    report.addAll(List.of("step\tjoined-rows", Integer.toString(join.collectAsList().size())));
    context.listenerBus().waitUntilEmpty();
    report.addAll(List.of("step\tshuffle-bytes", listener.shuffleBytes.toString()));
    report.addAll(List.of("step\texecutors", Integer.toString(context.getExecutorIds().size())));

    report.add("step\tpreferred-hosts");
    RDD<?> tasks = join.queryExecution().toRdd();
    for (int task = 0; task < tasks.getNumPartitions(); task++) {
      report.add(context.getPreferredLocs(tasks, task).mkString("[", ",", "]"));
    }
    Files.write(Path.of(arguments[1]), report);
    spark.stop();
  }
}
