package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Jvm;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Spark;

/** {@code dev/demo}: loads two TPC-H tables into buckets and joins them with and without. */
public final class Demo {
  private static final double SCALE = 0.05;
  private static final int BUCKETS = 4;
  private static final int PLAN_WIDTH = 120;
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
    }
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
