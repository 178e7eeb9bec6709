package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Jvm;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.PipedEngine;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Spark;

/**
 * {@code dev/demo}: loads two TPC-H tables into buckets and joins them with and without. Then it
 * asks the adviser which other tables to bucket.
 */
public final class Demo {
  private static final double SCALE = 0.05;
  private static final int BUCKETS = 4;
  private static final int PLAN_WIDTH = 120;
  private static final List<String> UNBUCKETED =
      List.of("customer", "nation", "part", "partsupp", "region", "supplier");
  private static final List<String> LOGGED = List.of("Q2", "Q3", "Q10", "Q13", "Q16");
  private static final String JOIN =
      """
      SELECT o_orderpriority, count(*) AS items, sum(l_quantity) AS quantity
      FROM orders JOIN lineitem ON o_orderkey = l_orderkey
      GROUP BY o_orderpriority""";

  private Demo() {}

  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(System.getProperty("brigade.root"));
    Path folder = Folders.empty(root.resolve("benchmark/target/demo"));
    Path warehouse = folder.resolve("warehouse");
    Map<String, String> settings =
        Map.of(
            "spark.sql.warehouse.dir",
            warehouse.toString(),
            // These tables stand for ones that are too large to broadcast.
            "spark.sql.autoBroadcastJoinThreshold",
            "-1");
    heading("Starting Brigade with an embedded metastore in " + root.relativize(folder));
    try (Engine spark = Spark.start(root.resolve("dist"), folder, Jvm.fullSpeed("2g"), settings)) {
      load(spark, "orders", warehouse);
      load(spark, "lineitem", warehouse);
      heading("The query");
      System.out.println(JOIN);
      Result off = join(spark, "false");
      Result on = join(spark, "true");
      if (!Answers.agree(off.rows(), on.rows())) {
        throw new IllegalStateException("The answers differ: " + off.rows() + ", " + on.rows());
      }
      heading("The same rows both ways");
      MarkdownTable rows = new MarkdownTable(on.columns());
      on.rows().forEach(rows::add);
      System.out.print(rows.render());
      heading("Bytes shuffled");
      System.out.printf("bucketing off: %,d%n", off.metric(Metric.SHUFFLED_BYTES));
      System.out.printf(
          "bucketing on:  %,d (the subtotals of the GROUP BY)%n", on.metric(Metric.SHUFFLED_BYTES));
      for (String table : UNBUCKETED) {
        String query = TpcTables.TPCH.generate(spark, table, SCALE);
        spark.run("CREATE TABLE " + table + " STORED AS PARQUET AS " + query);
      }
    }
    advise(root, folder, settings);
  }

  private static void advise(Path root, Path folder, Map<String, String> common)
      throws IOException {
    heading("Logging that query and TPC-H's " + String.join(", ", LOGGED));
    System.out.println(
        "They also read " + String.join(", ", UNBUCKETED) + ", which are not bucketed.");
    Map<String, String> settings = new HashMap<>(common);
    settings.putAll(Spark.eventLogSettings(Files.createDirectory(folder.resolve("logs"))));
    // Only nation and region are smaller.
    settings.put("spark.sql.autoBroadcastJoinThreshold", "10k");
    settings.put("spark.sql.shuffle.partitions", Integer.toString(BUCKETS));
    try (PipedEngine spark =
        Spark.start(root.resolve("dist"), folder, Jvm.quickStart("2g"), settings)) {
      spark.run(JOIN);
      for (Workload query : TpchQueries.all()) {
        if (LOGGED.contains(query.name())) {
          Result result = query.action().apply(Contestant.BRIGADE, spark);
          System.out.println(
              query.name()
                  + " shuffled "
                  + Figures.megabytes(result.metric(Metric.SHUFFLED_BYTES))
                  + " MB");
        }
      }
      spark.finish();
    }

    heading("bin/brigade-advise logs");
    ProcessBuilder command =
        new ProcessBuilder(root.resolve("dist/bin/brigade-advise").toString(), "logs");
    Spark.setEnvironment(command, root.resolve("dist"), folder);
    if (command.directory(folder.toFile()).inheritIO().start().onExit().join().exitValue() != 0) {
      throw new IllegalStateException("The adviser failed");
    }
    System.out.println("Open that page in a browser.");
  }

  private static void load(Engine spark, String table, Path warehouse) throws IOException {
    String rows = TpcTables.TPCH.generate(spark, table, SCALE);
    TableSpec spec = TpcTables.TPCH.layOut(table, rows, BUCKETS);
    String statement = Storage.HIVE.createTable(spec, "PARQUET");
    heading("Writing " + table + ", one sorted file a bucket");
    System.out.println(statement);
    spark.run(statement);
    for (Path file : Folders.dataFiles(warehouse.resolve(table))) {
      System.out.printf("%,12d bytes  %s%n", Files.size(file), warehouse.relativize(file));
    }
  }

  private static Result join(Engine spark, String bucketing) {
    String setting = "spark.sql.sources.bucketing.enabled=" + bucketing;
    spark.run("SET " + setting);
    Result result = spark.run(JOIN);
    heading("The plan with " + setting);
    result.plan().lines().map(Demo::abridged).forEach(System.out::println);
    return result;
  }

  private static String abridged(String line) {
    return line.length() <= PLAN_WIDTH ? line : line.substring(0, PLAN_WIDTH - 3) + "...";
  }

  private static void heading(String text) {
    System.out.println("\n== " + text);
  }
}
