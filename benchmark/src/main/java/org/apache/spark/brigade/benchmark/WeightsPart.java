package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Spark;

/**
 * Measures the weights of the planner's cost model, which stand in {@code Weights}. Each is the
 * difference in task time between two statements that differ in that one step, over the time to
 * scan a byte. Every statement uses all columns, since the planner goes by the sizes of whole
 * files.
 */
final class WeightsPart {
  private static final String DATA_SET = "weights";
  private static final double MILLIONS = 2;
  private static final int MERGED_FILES = 8;
  private static final int MANY = 256;
  private static final int FEW = TableSpec.DEFAULT_BUCKETS;
  private static final String TOTALS =
      "max(%1$sk), sum(%1$sstore), sum(%1$samount), sum(%1$squantity), sum(octet_length(%1$sstatus)), sum(%1$sd)";

  private final Testbed testbed;

  private final Engine brigade;
  private final Map<String, List<Double>> measured = new LinkedHashMap<>();

  private WeightsPart(Testbed testbed, Lineup lineup) {
    this.testbed = testbed;

    this.brigade = lineup.engine(Contestant.BRIGADE);
  }

  static void run(Testbed testbed, Report report) throws IOException {
    Orders data = Orders.millions(MILLIONS, testbed.options());
    String few = new Orders(64L * MANY, data.keyType()).orders();
    testbed.load(
        DATA_SET,
        List.of(
            Orders.table("orders", data.orders()),
            Orders.table("items", data.items()),
            Orders.table("coarse_orders", data.orders(), FEW / 2),
            Orders.table("daily_items", "SELECT * FROM items").partitionedBy("d"),
            Orders.table("few_files", few),
            Orders.table("many_tasks", few, MANY),
            Orders.table(
                    "many_files",
                    "SELECT *, amount %% %d AS p FROM few_files".formatted(MANY / FEW))
                .partitionedBy("p")),
        Contestant.BRIGADE);
    try (Lineup lineup = testbed.start(testbed.options().heap(), Contestant.BRIGADE)) {
      lineup.use(DATA_SET);
      lineup.forbidBroadcasts();
      report.table("Weights of the cost model", new WeightsPart(testbed, lineup).measureOften());
    }
  }

  /**
   * Differences magnify noise. So each round runs all the statements, and the first only warms up.
   */
  private MarkdownTable measureOften() throws IOException {
    measure();
    measured.clear();
    for (int round = 0; round < testbed.options().repetitions(); round++) {
      measure();
    }
    MarkdownTable table = new MarkdownTable(List.of("Weight", "Median", "Least", "Most"));
    measured.forEach(
        (name, values) ->
            table.add(
                List.of(
                    name,
                    Figures.seconds(values.stream().sorted().toList().get(values.size() / 2)),
                    Figures.seconds(Collections.min(values)),
                    Figures.seconds(Collections.max(values)))));
    return table;
  }

  private void measure() throws IOException {
    brigade.run("RESET spark.sql.leafNodeDefaultParallelism");
    brigade.run("SET spark.sql.bucketing.alignment = coalesce");
    double items = bytes("items");
    double both = items + bytes("orders");
    double scanOfItems = millis(totals("items"));
    double scanOfBoth = scanOfItems + millis(totals("orders"));
    double unit = scanOfBoth / both;
    add("READ, ms for a MB", unit * 1e6);

    double equalCounts = millis(join("orders", "items"));
    double process = (equalCounts - scanOfBoth) / both / unit;
    add("PROCESS", process);
    Result shuffle =
        brigade.run(totals("(SELECT /*+ REPARTITION(" + FEW + ", k) */ * FROM items)"));
    double shuffleRead = shuffle.metric(Metric.SHUFFLE_READER_MILLIS) / items / unit;
    add("SHUFFLE_WRITE", shuffle.metric(Metric.TASK_MILLIS) / items / unit - shuffleRead - 1);
    add("SHUFFLE_READ", shuffleRead);
    brigade.run("SET spark.sql.sources.bucketing.enabled = false");
    add(
        "SORT",
        brigade.run(join("orders", "items")).metric(Metric.SHUFFLE_READER_MILLIS) / both / unit
            - shuffleRead
            - process);
    brigade.run("RESET spark.sql.sources.bucketing.enabled");
    double mergingMany =
        millis(join("orders", "daily_items"))
            - millis(totals("daily_items"))
            - (equalCounts - scanOfItems);
    double mergingTwo = millis(join("coarse_orders", "items")) - equalCounts;
    add(
        "MERGE_LEVEL",
        (mergingMany / Integer.numberOfTrailingZeros(MERGED_FILES) + mergingTwo)
            / 2
            / items
            / unit);
    brigade.run("SET spark.sql.bucketing.alignment = split");
    double splitting =
        millis(join("coarse_orders", "items")) - equalCounts - (scanOfBoth - scanOfItems);
    add("SPLIT", splitting / (2 * bytes("coarse_orders")) / unit);
    brigade.run("SET spark.sql.bucketing.alignment = coalesce");

    add("ENCODE", rewrite(Metric.TASK_MILLIS) / items / unit - 1);

    double manyFiles = coreMillis("many_files");
    addAsBytes("FILE_OPEN", (manyFiles - coreMillis("few_files")) / (MANY - FEW) / unit);
    brigade.run("SET spark.sql.leafNodeDefaultParallelism = " + MANY);
    addAsBytes("TASK", (coreMillis("many_tasks") - manyFiles) / (MANY - FEW) / unit);

    brigade.run("SET spark.sql.bucketing.alignment = slice");
    brigade.run("SET spark.sql.leafNodeDefaultParallelism = " + 2 * FEW);
    add("COPY", rewrite(Metric.LAST_STAGE_MILLIS) / items / unit);
    addAsBytes("JOB", surveyMillis() / unit);
  }

  /** Planning for the first time on new files, against planning again. */
  private double surveyMillis() {
    brigade.run("SET spark.sql.leafNodeDefaultParallelism = 2");
    brigade.run("DROP TABLE IF EXISTS fresh");
    brigade.run(
        Storage.HIVE.createTable(
            Orders.table("fresh", "SELECT * FROM few_files", 1), testbed.options().format()));
    brigade.run(Spark.PLAN + totals("fresh"));
    double first = brigade.run(Spark.PLAN + groups("fresh")).seconds();
    return 1e3 * (first - brigade.run(Spark.PLAN + groups("fresh")).seconds());
  }

  /** From the clock, so that the driver's work for each task counts too. */
  private double coreMillis(String name) {
    return 1e3 * brigade.run(groups(name)).seconds() * Runtime.getRuntime().availableProcessors();
  }

  private double millis(String sql) {
    return brigade.run(sql).metric(Metric.TASK_MILLIS);
  }

  private double rewrite(Metric millis) {
    return Workload.write("rewrite", "SELECT * FROM items", testbed.options().format())
        .action()
        .apply(Contestant.BRIGADE, brigade)
        .metric(millis);
  }

  private double bytes(String name) throws IOException {
    return Folders.dataFiles(testbed.folderOf(Storage.HIVE.database(DATA_SET)).resolve(name))
        .stream()
        .mapToLong(file -> file.toFile().length())
        .sum();
  }

  private void add(String name, double value) {
    measured.computeIfAbsent(name, any -> new ArrayList<>()).add(value);
  }

  private void addAsBytes(String name, double bytes) {
    add(name + ", MiB", bytes / (1 << 20));
  }

  private static String totals(String input) {
    return "SELECT " + TOTALS.formatted("") + " FROM " + input;
  }

  private static String join(String orders, String items) {
    return "SELECT %s, %s FROM %s o JOIN %s i ON o.k = i.k"
        .formatted(TOTALS.formatted("o."), TOTALS.formatted("i."), orders, items);
  }

  private static String groups(String input) {
    return Orders.AGGREGATE.replace("items", input);
  }
}
