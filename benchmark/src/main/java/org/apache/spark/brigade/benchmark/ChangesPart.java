package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;

/**
 * DELETE and MERGE, beside Iceberg and Delta Lake in copy-on-write mode. All write Parquet with
 * Snappy.
 */
final class ChangesPart {
  private static final String MERGE =
      "MERGE INTO %s t USING changes c ON t.k = c.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  private final Testbed testbed;
  private final Orders data;
  private final Map<Contestant, Integer> statements = new EnumMap<>(Contestant.class);

  private ChangesPart(Testbed testbed, double millions) {
    this.testbed = testbed;
    this.data = Orders.millions(millions, testbed.options());
  }

  static void run(Testbed testbed, Report report) throws IOException {
    ChangesPart part = new ChangesPart(testbed, 16);
    List<Heat> heats =
        part.race(
            testbed.options().heap(),
            TableSpec.DEFAULT_BUCKETS,
            List.of(
                part.erase(),
                part.merge("merge 1%", part.data.count() / 100),
                part.merge("merge 20%", part.data.count() / 5)),
            Contestant.BRIGADE,
            Contestant.ICEBERG,
            Contestant.DELTA);
    report.comparison("changes", "Changes to %,d rows".formatted(part.data.count()), heats);
    if (!heats.isEmpty()) {
      report.table("Bytes written", writtenBytes(heats));
    }
    report.table("Changes to two buckets in a 1 GB heap", growth(testbed));
  }

  private static MarkdownTable writtenBytes(List<Heat> heats) {
    List<String> header = new ArrayList<>(List.of(""));
    heats.get(0).contestants().forEach(contestant -> header.add(contestant.label() + ", MB"));
    MarkdownTable table = new MarkdownTable(header);
    for (Heat heat : heats) {
      List<String> row = new ArrayList<>(List.of(heat.name()));
      heat.runs()
          .values()
          .forEach(runs -> row.add(Figures.megabytes(runs.fastest().metric(Metric.WRITTEN_BYTES))));
      table.add(row);
    }
    return table;
  }

  /** The same changes to buckets of ten times the size. */
  private static MarkdownTable growth(Testbed testbed) throws IOException {
    MarkdownTable table = new MarkdownTable(List.of("", "Seconds", "Peak MB"));
    long changes = Orders.millions(0.1, testbed.options()).count();
    for (double millions : List.of(1.6, 16.0)) {
      ChangesPart part = new ChangesPart(testbed, millions);
      List<Workload> workloads = List.of(part.erase(), part.merge("merge", changes));
      for (Heat heat : part.race("1g", 2, workloads, Contestant.BRIGADE)) {
        Result result = heat.of(Contestant.BRIGADE).fastest();
        table.add(
            List.of(
                "%s, %,d rows".formatted(heat.name(), part.data.count()),
                Figures.seconds(result.seconds()),
                Figures.megabytes(result.metric(Metric.PEAK_MEMORY))));
      }
    }
    return table;
  }

  private List<Heat> race(
      String heap, int buckets, List<Workload> workloads, Contestant... contestants)
      throws IOException {
    List<Workload> selected = testbed.selection().filter(workloads);
    if (selected.isEmpty()) {
      return List.of();
    }
    try (Lineup lineup = testbed.start(heap, contestants)) {
      for (Contestant contestant : contestants) {
        lineup.engine(contestant).run("DROP TABLE IF EXISTS " + table(contestant));
        creation(contestant, buckets).forEach(lineup.engine(contestant)::run);
      }
      List<Heat> heats = selected.stream().map(lineup::time).toList();
      requireSameRows(lineup, contestants);
      return heats;
    }
  }

  private static void requireSameRows(Lineup lineup, Contestant... contestants) {
    List<List<List<String>>> checksums =
        Stream.of(contestants)
            .map(
                each ->
                    lineup
                        .engine(each)
                        .rows("SELECT count(*), bit_xor(xxhash64(*)) FROM " + table(each)))
            .toList();
    if (Set.copyOf(checksums).size() > 1) {
      throw new IllegalStateException(
          "The tables of " + List.of(contestants) + " end with different rows: " + checksums);
    }
  }

  /** Each is laid out so that a key lies in one file. Delta has no buckets, and gets ranges. */
  private List<String> creation(Contestant contestant, int buckets) {
    String table = table(contestant);
    return switch (contestant) {
      case ICEBERG ->
          List.of(
              "CREATE TABLE %s USING iceberg PARTITIONED BY (bucket(%d, k)) TBLPROPERTIES ('write.parquet.compression-codec' = 'snappy') AS %s LIMIT 0"
                  .formatted(table, buckets, data.orders()),
              "ALTER TABLE %s WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY k".formatted(table),
              "INSERT INTO %s %s".formatted(table, data.orders()));
      case DELTA ->
          List.of(
              "CREATE TABLE %s USING delta AS SELECT /*+ REPARTITION_BY_RANGE(%d, k) */ * FROM (%s) SORT BY k"
                  .formatted(table, buckets, data.orders()));
      default ->
          List.of(Storage.HIVE.createTable(Orders.table(table, data.orders(), buckets), "parquet"));
    };
  }

  /** Each run erases another key. */
  private Workload erase() {
    return new Workload(
        "erase one key",
        (contestant, engine) ->
            measure(
                engine,
                contestant,
                "DELETE FROM %s WHERE k = " + data.key(data.count() / 2 + next(contestant))));
  }

  /** Each run merges other keys, from a plain Parquet table. */
  private Workload merge(String name, long rows) {
    return new Workload(
        name,
        (contestant, engine) -> {
          engine.run("DROP TABLE IF EXISTS changes");
          engine.run(
              "CREATE TABLE changes USING parquet AS " + data.changes(rows, next(contestant)));
          return measure(engine, contestant, MERGE);
        });
  }

  private int next(Contestant contestant) {
    return statements.merge(contestant, 1, Integer::sum);
  }

  private Result measure(Engine engine, Contestant contestant, String statement) {
    Set<Path> before = files();
    Result change = engine.run(statement.formatted(table(contestant)));
    Map<Metric, Long> metrics = new EnumMap<>(change.metrics());
    metrics.put(
        Metric.WRITTEN_BYTES,
        files().stream()
            .filter(file -> !before.contains(file))
            .mapToLong(file -> file.toFile().length())
            .sum());
    return new Result(change.columns(), change.rows(), change.plan(), change.elapsed(), metrics);
  }

  private Set<Path> files() {
    try {
      return Set.copyOf(Folders.dataFiles(testbed.warehouse()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String table(Contestant contestant) {
    return "accounts_by_" + contestant.id();
  }
}
