package org.apache.spark.brigade.assembly.job;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;

/**
 * Joins and writes in slices, and loses an executor in the middle of each. Its arguments are the
 * report to write, and a path for the markers of the losses.
 */
public final class SlicesJob extends SparkListener {
  private static final String JOIN =
      "SELECT e.k, %s AS v FROM events e LEFT JOIN users u ON e.k = u.k";
  private static final String TOTALS = "SELECT count(*), count(k), sum(hash(k, v)) FROM (%s)";
  private static final int FATAL_TASK = 5;

  /** Spark may report one loss twice: for the connection, and for the container. */
  private final Set<String> lostExecutors = ConcurrentHashMap.newKeySet();

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    lostExecutors.add(event.executorId());
  }

  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().getOrCreate();
    SlicesJob listener = new SlicesJob();
    spark.sparkContext().addSparkListener(listener);
    String markers = arguments[1];
    spark
        .udf()
        .register(
            "perish",
            (UDF2<String, Long, Long>) (step, value) -> perish(markers + step, value),
            DataTypes.LongType);
    for (String setting :
        List.of(
            "spark.sql.bucketing.alignment=slice",
            "spark.sql.autoBroadcastJoinThreshold=-1",
            "spark.sql.shuffle.partitions=4",
            "parquet.page.row.count.limit=500")) {
      spark.sql("SET " + setting);
    }
    String create =
        "CREATE TABLE %s CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS STORED AS PARQUET AS %s";
    String users = "SELECT id AS k, id * 3 AS v FROM range(10000)";
    String events =
        "SELECT if(id % 3 = 0, 7, nullif(id % 11000, 5)) AS k, id AS v FROM range(40000)";
    spark.sql(create.formatted("users", users));
    spark.sql(create.formatted("events", events));

    List<String> report = new ArrayList<>();
    Dataset<Row> join = spark.sql(TOTALS.formatted(JOIN.formatted("perish('-join', e.v + u.v)")));
    add(report, "joined", join);
    report.addAll(List.of("step\tplan", join.queryExecution().executedPlan().toString()));
    spark.sql(create.formatted("totals", JOIN.formatted("perish('-write', e.v + u.v)")));
    add(report, "written", spark.sql(TOTALS.formatted("SELECT * FROM totals")));
    add(report, "check", spark.sql("CHECK BUCKETS totals"));
    String withoutTables =
        "WITH users AS (%s), events AS (%s) %s"
            .formatted(users, events, JOIN.formatted("e.v + u.v"));
    add(report, "expected", spark.sql(TOTALS.formatted(withoutTables)));
    spark.sparkContext().listenerBus().waitUntilEmpty();
    report.addAll(List.of("step\tlost-executors", Integer.toString(listener.lostExecutors.size())));
    Files.write(Path.of(arguments[0]), report);
    spark.stop();
  }

  private static void add(List<String> report, String step, Dataset<Row> rows) {
    report.add("step\t" + step);
    rows.collectAsList().forEach(row -> report.add(row.mkString("\t")));
  }

  /** Ends the executor that first runs a later task, when earlier ones have finished. */
  private static Long perish(String marker, Long value) throws IOException {
    if (TaskContext.getPartitionId() == FATAL_TASK && new File(marker).createNewFile()) {
      Runtime.getRuntime().halt(1);
    }
    return value;
  }
}
