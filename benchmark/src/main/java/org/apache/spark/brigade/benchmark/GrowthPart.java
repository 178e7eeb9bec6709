package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.List;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;

/** Ten times the rows, in the same small heap and the same number of buckets. */
final class GrowthPart {
  private static final String HEAP = "1g";
  private static final String SMALL = "growth_small";
  private static final String LARGE = "growth_large";
  private static final double SMALL_MILLIONS = 0.25;

  private GrowthPart() {}

  static void run(Testbed testbed, Report report) throws IOException {
    Orders small = Orders.millions(SMALL_MILLIONS, testbed.options());
    Orders large = new Orders(10 * small.count(), small.keyType());
    try (Lineup writer = testbed.start(HEAP, Contestant.BRIGADE)) {
      writer.write(SMALL, tables(small));
      writer.write(LARGE, tables(large));
    }
    try (Lineup lineup = testbed.start(HEAP, Contestant.BRIGADE, Contestant.STOCK)) {
      lineup.forbidBroadcasts();
      // The large tables go first, or a cold JVM would slow the small ones and flatter the ratio.
      List<Heat> after = measure(lineup, LARGE);
      List<Heat> before = measure(lineup, SMALL);
      report.table(
          "From %,d to %,d items in a 1 GB heap".formatted(small.itemCount(), large.itemCount()),
          table(before, after));
    }
  }

  private static List<TableSpec> tables(Orders data) {
    return List.of(Orders.table("orders", data.orders()), Orders.table("items", data.items()));
  }

  private static List<Heat> measure(Lineup lineup, String dataSet) {
    lineup.use(dataSet);
    return lineup.race(
        List.of(
            Workload.query("join", Orders.join("orders", "items")),
            Workload.query("aggregate by key", Orders.AGGREGATE)));
  }

  private static MarkdownTable table(List<Heat> before, List<Heat> after) {
    MarkdownTable table =
        new MarkdownTable(
            List.of("", "Small, s", "Large, s", "Growth", "Small, peak MB", "Large, peak MB"));
    for (int index = 0; index < before.size(); index++) {
      Heat heat = before.get(index);
      for (Contestant contestant : heat.contestants()) {
        Result small = heat.of(contestant).fastest();
        Result large = after.get(index).of(contestant).fastest();
        table.add(
            List.of(
                heat.name() + ", " + contestant.label(),
                Figures.seconds(small.seconds()),
                Figures.seconds(large.seconds()),
                Figures.ratio(large.seconds() / small.seconds()),
                Figures.megabytes(small.metric(Metric.PEAK_MEMORY)),
                Figures.megabytes(large.metric(Metric.PEAK_MEMORY))));
      }
    }
    return table;
  }
}
