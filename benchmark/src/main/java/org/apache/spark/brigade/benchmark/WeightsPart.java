package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.List;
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
  private final Lineup lineup;
  private final Engine brigade;
  private final MarkdownTable table = new MarkdownTable(List.of("Weight", "Measured", "Unit"));

  private WeightsPart(Testbed testbed, Lineup lineup) {
    this.testbed = testbed;
    this.lineup = lineup;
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
      report.table("Weights of the cost model", new WeightsPart(testbed, lineup).measure());
    }
  }

  private MarkdownTable measure() throws IOException {
    brigade.run("SET spark.sql.bucketing.alignment = coalesce");
    double items = bytes("items");
    double both = items + bytes("orders");
    double scanOfItems = millis(totals("items"));
    double scanOfBoth = scanOfItems + millis(totals("orders"));
    double unit = scanOfBoth / both;
    table.add(
        List.of(
            "READ", Figures.seconds(unit * 1e6), "ms for a MB, which counts as 1 for each byte"));

    double process = (millis(join("items")) - scanOfBoth) / both / unit;
    perByte("PROCESS", process);
    Result shuffle = fastest(totals("(SELECT /*+ REPARTITION(" + FEW + ", k) */ * FROM items)"));
    double shuffleRead = shuffle.metric(Metric.SHUFFLE_READER_MILLIS) / items / unit;
    perByte("SHUFFLE_WRITE", shuffle.metric(Metric.TASK_MILLIS) / items / unit - shuffleRead - 1);
    perByte("SHUFFLE_READ", shuffleRead);
    brigade.run("SET spark.sql.sources.bucketing.enabled = false");
    perByte(
        "SORT",
        fastest(join("items")).metric(Metric.SHUFFLE_READER_MILLIS) / both / unit
            - shuffleRead
            - process);
    brigade.run("RESET spark.sql.sources.bucketing.enabled");
    double merging =
        millis(join("daily_items"))
            - millis(totals("daily_items"))
            - (millis(join("items")) - scanOfItems);
    perByte("MERGE_LEVEL", merging / items / unit / Integer.numberOfTrailingZeros(MERGED_FILES));

    Workload rewrite = Workload.write("rewrite", "SELECT * FROM items", testbed.options().format());
    perByte("ENCODE", fastest(rewrite, Metric.TASK_MILLIS).seconds() * 1e3 / items / unit - 1);

    double manyFiles = coreMillis("many_files");
    perEvent("FILE_OPEN", (manyFiles - coreMillis("few_files")) / (MANY - FEW) / unit);
    brigade.run("SET spark.sql.leafNodeDefaultParallelism = " + MANY);
    perEvent("TASK", (coreMillis("many_tasks") - manyFiles) / (MANY - FEW) / unit);

    brigade.run("SET spark.sql.bucketing.alignment = slice");
    brigade.run("SET spark.sql.leafNodeDefaultParallelism = " + 2 * FEW);
    perByte("COPY", fastest(rewrite, Metric.LAST_STAGE_MILLIS).seconds() * 1e3 / items / unit);
    perEvent("JOB", surveyMillis() / unit);
    return table;
  }

  /** Planning for the first time on new files, against planning again. */
  private double surveyMillis() {
    brigade.run("SET spark.sql.leafNodeDefaultParallelism = 2");
    Workload survey =
        new Workload(
            "survey",
            (contestant, engine) -> {
              engine.run("DROP TABLE IF EXISTS fresh");
              engine.run(
                  Storage.HIVE.createTable(
                      Orders.table("fresh", "SELECT * FROM few_files", 1),
                      testbed.options().format()));
              engine.run(Spark.PLAN + totals("fresh"));
              return engine.run(Spark.PLAN + groups("fresh"));
            });
    double first = repeat(survey).seconds();
    return 1e3
        * (first - repeat(Workload.query("planning", Spark.PLAN + groups("fresh"))).seconds());
  }

  /** From the clock, so that the driver's work for each task counts too. */
  private double coreMillis(String name) {
    return 1e3
        * repeat(Workload.query(name, groups(name))).seconds()
        * Runtime.getRuntime().availableProcessors();
  }

  private double millis(String sql) {
    return fastest(sql).metric(Metric.TASK_MILLIS);
  }

  private Result fastest(String sql) {
    return fastest(Workload.query(sql, sql), Metric.TASK_MILLIS);
  }

  private Result fastest(Workload workload, Metric millis) {
    return repeat(workload.timedBy(millis));
  }

  /** One run more than asked for, since a difference would magnify the warm-up. */
  private Result repeat(Workload workload) {
    return lineup
        .repeat(workload, testbed.options().repetitions() + 1)
        .of(Contestant.BRIGADE)
        .fastest();
  }

  private double bytes(String name) throws IOException {
    return Folders.dataFiles(testbed.folderOf(Storage.HIVE.database(DATA_SET)).resolve(name))
        .stream()
        .mapToLong(file -> file.toFile().length())
        .sum();
  }

  private void perByte(String name, double weight) {
    table.add(List.of(name, Figures.seconds(weight), "for each byte"));
  }

  private void perEvent(String name, double bytes) {
    table.add(List.of(name, Figures.seconds(bytes / (1 << 20)), "MiB"));
  }

  private static String totals(String input) {
    return "SELECT " + TOTALS.formatted("") + " FROM " + input;
  }

  private static String join(String items) {
    return "SELECT %s, %s FROM orders o JOIN %s i ON o.k = i.k"
        .formatted(TOTALS.formatted("o."), TOTALS.formatted("i."), items);
  }

  private static String groups(String input) {
    return Orders.AGGREGATE.replace("items", input);
  }
}
