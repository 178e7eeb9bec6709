package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.List;
import org.apache.spark.brigade.engine.Metric;

/**
 * Cases in which a task for each bucket would leave most of a cluster idle. They are planned for 32
 * cores and run on this machine's, and their times are worked out from those of their tasks.
 */
final class ClusterPart {
  private static final String DATA_SET = "cluster";
  private static final int CORES = 32;
  private static final int FEW_BUCKETS = 4;
  private static final double MILLIONS = 2;

  /**
   * These tables are far smaller than a cluster's, so the sizes that divide stock's work are too.
   */
  private static final List<String> SETTINGS =
      List.of(
          "spark.sql.leafNodeDefaultParallelism = " + CORES,
          "spark.sql.shuffle.partitions = " + 2 * CORES,
          "spark.sql.adaptive.coalescePartitions.minPartitionNum = " + CORES,
          "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes = 4m",
          "spark.sql.adaptive.advisoryPartitionSizeInBytes = 4m",
          "spark.sql.files.openCostInBytes = 256k",
          "parquet.block.size = " + (2 << 20),
          "orc.stripe.size = " + (2 << 20));

  private ClusterPart() {}

  static void run(Testbed testbed, Report report) throws IOException {
    Options options = testbed.options();
    Orders data = Orders.millions(MILLIONS, options);
    try (Lineup writers = start(testbed, Contestant.BRIGADE, Contestant.EXPERT)) {
      writers.write(DATA_SET, tables(data));
    }
    try (Lineup lineup = start(testbed, Contestant.BRIGADE, Contestant.STOCK, Contestant.EXPERT)) {
      lineup.use(DATA_SET);
      lineup.forbidBroadcasts();
      report.comparison(
          DATA_SET,
          "On " + CORES + " cores, worked out from task times",
          lineup.race(
              cases(data, options).stream()
                  .map(each -> each.timedBy(Metric.CLUSTER_MILLIS))
                  .toList()));
    }
  }

  private static Lineup start(Testbed testbed, Contestant... contestants) throws IOException {
    Lineup lineup = testbed.start(testbed.options().heap(), contestants);
    SETTINGS.forEach(setting -> lineup.run("SET " + setting));
    return lineup;
  }

  private static List<TableSpec> tables(Orders data) {
    return List.of(
        Orders.table("orders", data.orders()),
        Orders.table("items", data.items()),
        Orders.table("wide_orders", data.orders(), FEW_BUCKETS),
        Orders.table("wide_items", data.items(), FEW_BUCKETS),
        Orders.table("coprime_orders", data.orders(), FEW_BUCKETS - 1),
        Orders.table("skewed_items", data.skewedItems()),
        Orders.table("orphaned_items", data.orphanedItems()));
  }

  private static List<Workload> cases(Orders data, Options options) {
    return List.of(
        Workload.query("16 buckets", Orders.join("orders", "items")),
        Workload.query("4 buckets", Orders.join("wide_orders", "wide_items")),
        Workload.query("3 against 4 buckets", Orders.join("coprime_orders", "wide_items")),
        Workload.query("hot key", Orders.join("orders", "skewed_items")),
        Workload.query(
            "outer join on NULL keys",
            Orders.join("orders", "orphaned_items").replace(" JOIN ", " RIGHT JOIN ")),
        Workload.query("aggregate of 4 buckets", Orders.AGGREGATE.replace("items", "wide_items")),
        Workload.write(
            Orders.table("write_4_buckets", data.items(), FEW_BUCKETS), options.format()));
  }
}
