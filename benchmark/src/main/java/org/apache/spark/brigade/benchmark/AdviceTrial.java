package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.brigade.engine.Downloads;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Jvm;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.PipedEngine;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Spark;

/** {@code dev/try-advice}: compares what the adviser predicts with what a second run shuffles. */
public final class AdviceTrial {
  private static final String USAGE =
      """
      usage: dev/try-advice TRIAL [SCALE]
        tpch   the TPC-H queries before and after the advice, and on the layout of dev/benchmark
        tpcds  the TPC-DS queries before and after the advice
        logs   advice on 10,000 logs, and on one log of 1 GB, in a 1 GB heap
      SCALE is the scale factor, 0.1 by default. The broadcast threshold is 10 MB times that.
      """;

  private static final String HEAP = "4g";

  private final Path root;
  private final Path folder;
  private final Metastore metastore;
  private final double scale;

  private AdviceTrial(Path root, Path folder, Metastore metastore, double scale) {
    this.root = root;
    this.folder = folder;
    this.metastore = metastore;
    this.scale = scale;
  }

  public static void main(String[] arguments) throws IOException {
    String line = String.join(" ", arguments);
    if (!line.matches("(tpch|tpcds|logs)( (?=.*[1-9])\\d+(\\.\\d+)?)?")) {
      System.err.print(USAGE);
      System.exit(line.equals("--help") ? 0 : 1);
    }
    Path root = Path.of(System.getProperty("brigade.root"));
    Path folder = Folders.empty(root.resolve("benchmark/target/advice").resolve(arguments[0]));
    double scale = arguments.length > 1 ? Double.parseDouble(arguments[1]) : 0.1;
    try (Metastore metastore =
        Metastore.bundledWith(root.resolve("dist"), folder.resolve("metastore"))) {
      AdviceTrial trial = new AdviceTrial(root, folder, metastore, scale);
      switch (arguments[0]) {
        case "tpch" -> trial.tpch();
        case "tpcds" -> trial.tpcds();
        default -> trial.manyLogs();
      }
    }
  }

  private void tpch() throws IOException {
    List<Workload> queries = TpchQueries.all();
    load(TpcTables.TPCH, TpcTables.TPCH.names());
    List<Result> before = runLogged(queries);
    try (Engine brigade = startBrigade(HEAP)) {
      brigade.run("CREATE DATABASE chosen");
      brigade.run("USE chosen");
      for (String name : TpcTables.TPCH.names()) {
        String rows = "SELECT * FROM default." + name;
        TableSpec table = TpcTables.TPCH.layOut(name, rows, TableSpec.DEFAULT_BUCKETS);
        brigade.run(Storage.HIVE.createTable(table, "PARQUET"));
      }
      long chosen = shuffled(run(brigade, queries));
      brigade.run("USE default");
      adviseAndRun(brigade, queries, before);
      System.out.println("On the layout of dev/benchmark: " + Figures.megabytes(chosen) + " MB");
    }
  }

  private void tpcds() throws IOException {
    List<Workload> queries = new ArrayList<>();
    TpcdsQueries.read(new Downloads(root))
        .forEach((name, sql) -> queries.add(Workload.query(name, sql)));
    load(TpcTables.TPCDS, TpcTables.TPCDS.names());
    List<Result> before = runLogged(queries);
    try (Engine brigade = startBrigade(HEAP)) {
      adviseAndRun(brigade, queries, before);
    }
  }

  /** All inputs repeat one real log, so they should save the same for each run of its query. */
  private void manyLogs() throws IOException {
    load(TpcTables.TPCH, List.of("customer", "orders", "lineitem"));
    runLogged(TpchQueries.all().stream().filter(query -> query.name().equals("Q3")).toList());
    RepeatedLogs repeated = new RepeatedLogs(logs());
    Path many = Folders.empty(folder.resolve("many"));
    Path large = Folders.empty(folder.resolve("large"));
    MarkdownTable table =
        new MarkdownTable(
            List.of("Logs", "MB", "Runs of Q3", "Saved bytes for each run", "Seconds"));
    try (Engine brigade = startBrigade("1g")) {
      table.add(time(brigade, "100", many, repeated.writeCopies(many, 100)));
      table.add(time(brigade, "10,000", many, repeated.writeCopies(Folders.empty(many), 10_000)));
      table.add(time(brigade, "1 large", large, repeated.writeLongLog(large, 1L << 30)));
    } finally {
      Folders.empty(many);
      Folders.empty(large);
    }
    System.out.print(table.render());
  }

  private static List<String> time(Engine brigade, String name, Path logs, int runs)
      throws IOException {
    long bytes = 0;
    for (Path file : Folders.dataFiles(logs)) {
      bytes += Files.size(file);
    }
    Result advice = advice(brigade, logs);
    return List.of(
        name,
        Figures.megabytes(bytes),
        Integer.toString(runs),
        Long.toString(saved(advice) / runs),
        Figures.seconds(advice.seconds()));
  }

  private void load(TpcTables suite, List<String> names) throws IOException {
    try (Engine stock = startStock(Map.of())) {
      for (String name : names) {
        stock.run(
            "CREATE TABLE " + name + " STORED AS PARQUET AS " + suite.generate(stock, name, scale));
      }
    }
  }

  private List<Result> runLogged(List<Workload> queries) throws IOException {
    try (PipedEngine stock = startStock(Spark.eventLogSettings(Files.createDirectories(logs())))) {
      List<Result> results = run(stock, queries);
      stock.finish();
      return results;
    }
  }

  private void adviseAndRun(Engine brigade, List<Workload> queries, List<Result> before) {
    Result advice = advice(brigade, logs());
    advice.rows().forEach(row -> System.out.println(String.join(" | ", row)));
    advice.column("script").stream().flatMap(String::lines).forEach(brigade::run);
    List<Result> after = run(brigade, queries);

    MarkdownTable table = new MarkdownTable(List.of("Shuffled MB", "Before", "After", "Rows"));
    for (int i = 0; i < queries.size(); i++) {
      table.add(
          List.of(
              queries.get(i).name(),
              Figures.megabytes(before.get(i).metric(Metric.SHUFFLED_BYTES)),
              Figures.megabytes(after.get(i).metric(Metric.SHUFFLED_BYTES)),
              Answers.agree(before.get(i).rows(), after.get(i).rows()) ? "equal" : "DIFFERENT"));
    }
    System.out.print("\n" + table.render() + "\n");
    long saved = shuffled(before) - shuffled(after);
    System.out.println("Before: " + Figures.megabytes(shuffled(before)) + " MB");
    System.out.println(compare("After", shuffled(after), shuffled(before) - saved(advice)));
    System.out.println(compare("Saved", saved, saved(advice)));
  }

  private static String compare(String name, long measured, long predicted) {
    return "%s: %s MB; predicted %s MB, which is %s of that"
        .formatted(
            name,
            Figures.megabytes(measured),
            Figures.megabytes(predicted),
            Figures.percent((double) predicted / measured));
  }

  private static Result advice(Engine brigade, Path logs) {
    return brigade.run(
        """
        SELECT `table`, saved_bytes, reason, array_join(statements, char(10)) AS script
        FROM bucket_advice('%s')"""
            .formatted(logs.toString().replace("\\", "\\\\").replace("'", "\\'")));
  }

  private static long saved(Result advice) {
    return advice.column("saved_bytes").stream().mapToLong(Long::parseLong).sum();
  }

  private static List<Result> run(Engine engine, List<Workload> queries) {
    return queries.stream().map(query -> query.action().apply(Contestant.STOCK, engine)).toList();
  }

  private static long shuffled(List<Result> results) {
    return results.stream().mapToLong(result -> result.metric(Metric.SHUFFLED_BYTES)).sum();
  }

  private Path logs() {
    return folder.resolve("logs");
  }

  private PipedEngine startStock(Map<String, String> more) throws IOException {
    Map<String, String> settings = settings();
    settings.putAll(more);
    Path home = new Downloads(root).stockSpark();
    return Spark.start(home, folder.resolve("stock"), Jvm.fullSpeed(HEAP), settings);
  }

  private Engine startBrigade(String heap) throws IOException {
    return Spark.start(
        root.resolve("dist"), folder.resolve("brigade"), Jvm.fullSpeed(heap), settings());
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(metastore.sparkSettings());
    settings.put(
        "spark.sql.autoBroadcastJoinThreshold", Long.toString((long) (scale * (10 << 20))));
    // With 200, much of a small shuffle would be the headers of nearly empty blocks.
    settings.put("spark.sql.shuffle.partitions", Integer.toString(TableSpec.DEFAULT_BUCKETS));
    // On so few rows, some TPC-DS queries divide by zero.
    settings.put("spark.sql.ansi.enabled", "false");
    return settings;
  }
}
