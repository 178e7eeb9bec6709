package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.List;

/** Cases in which following the buckets could be slower than shuffling or broadcasting. */
final class HazardsPart {
  private static final String DATA_SET = "hazards";
  private static final int DIMENSION_ROWS = 500;

  /** Enough orders that Spark does not broadcast them. */
  private static final double MILLIONS = 2;

  private HazardsPart() {}

  static void run(Testbed testbed, Report report) throws IOException {
    Orders data = Orders.millions(MILLIONS, testbed.options());
    testbed.load(DATA_SET, tables(data), Contestant.BRIGADE);
    try (Lineup lineup =
        testbed.start(testbed.options().heap(), Contestant.BRIGADE, Contestant.STOCK)) {
      lineup.use(DATA_SET);
      report.comparison("hazards", "Cases that could hurt", lineup.race(queries(data)));
    }
    report.files(testbed, DATA_SET, Storage.HIVE);
  }

  private static List<TableSpec> tables(Orders data) {
    int fewerThanCores = Math.max(1, Runtime.getRuntime().availableProcessors() / 4);
    return List.of(
        Orders.table("orders", data.orders()),
        Orders.table("items", data.items()),
        Orders.table("wide_orders", data.orders(), fewerThanCores),
        Orders.table("wide_items", data.items(), fewerThanCores),
        Orders.table("skewed_items", data.skewedItems()),
        Orders.table("dimension", new Orders(DIMENSION_ROWS, data.keyType()).orders()));
  }

  private static List<Workload> queries(Orders data) {
    return List.of(
        Workload.query("few large buckets", Orders.join("wide_orders", "wide_items")),
        Workload.query("skewed bucket", Orders.join("orders", "skewed_items")),
        Workload.query("selective filter", Orders.join("orders", "items", "o.amount < 100")),
        Workload.query("one key", Orders.join("orders", "items", "o.k = " + data.key(42))),
        Workload.query("small dimension", Orders.join("dimension", "items")));
  }
}
