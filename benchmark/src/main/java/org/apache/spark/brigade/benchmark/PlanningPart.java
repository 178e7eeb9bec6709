package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.List;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Spark;

/** What it costs to plan a join over many partitions, of our own files and of another engine's. */
final class PlanningPart {
  private static final String HEAP = "1g";
  private static final String DATA_SET = "planning";
  private static final int BUCKETS = 4;
  private static final int ROWS_PER_PARTITION = 64;

  /** Planning is short, so its code needs many rounds to be compiled. */
  private static final int ROUNDS = 25;

  private PlanningPart() {}

  static void run(Testbed testbed, Report report) throws IOException {
    load(testbed);
    MarkdownTable table =
        new MarkdownTable(
            List.of(
                "",
                "Files",
                "First, s",
                "Opens",
                "Threads",
                "Warm, s",
                "Opens",
                "÷ stock",
                "EXPLAIN, s"));
    // New JVMs have listed and sampled nothing.
    try (Lineup lineup = testbed.start(HEAP, Contestant.BRIGADE, Contestant.STOCK)) {
      lineup.forbidBroadcasts();
      lineup.repeat(Workload.query("setting", "SET spark.sql.adaptive.enabled = false"), 1);
      // Keeps the start of the metastore client out of the first figure.
      lineup.repeat(Workload.query("database", "USE " + DATA_SET), 1);
      for (String writer : List.of("brigade", "stock")) {
        measure(testbed, lineup, writer, table);
      }
    }
    report.table(
        "Planning a join over %,d partitions".formatted(testbed.options().partitions()), table);
  }

  /** Version 1 on a bigint is a layout that stock Spark writes correctly. */
  private static void load(Testbed testbed) throws IOException {
    System.err.println("Loading " + DATA_SET);
    Options options = testbed.options();
    try (Lineup lineup = testbed.start(options.heap(), Contestant.BRIGADE, Contestant.STOCK)) {
      lineup.engine(Contestant.BRIGADE).run("CREATE DATABASE " + DATA_SET);
      for (Contestant writer : List.of(Contestant.BRIGADE, Contestant.STOCK)) {
        Engine engine = lineup.engine(writer);
        String layout =
            """
            CLUSTERED BY (k) SORTED BY (k) INTO %d BUCKETS STORED AS %s
            TBLPROPERTIES ('bucketing_version' = '1')
            """
                .formatted(BUCKETS, options.format());
        engine.run(
            "CREATE TABLE %s %s AS SELECT id AS k FROM range(0, %d, 1, 1)"
                .formatted(keys(writer.id()), layout, ROWS_PER_PARTITION));
        engine.run(
            """
            CREATE TABLE %s PARTITIONED BY (d) %s
            AS SELECT id %% %d AS k, CAST(id DIV %d AS INT) AS d FROM range(%d) DISTRIBUTE BY d
            """
                .formatted(
                    days(writer.id()),
                    layout,
                    ROWS_PER_PARTITION,
                    ROWS_PER_PARTITION,
                    (long) ROWS_PER_PARTITION * options.partitions()));
      }
    }
  }

  private static void measure(Testbed testbed, Lineup lineup, String writer, MarkdownTable table)
      throws IOException {
    String join =
        "SELECT count(*), sum(d) FROM %s x JOIN %s y ON x.k = y.k"
            .formatted(days(writer), keys(writer));
    int files = Folders.dataFiles(testbed.folderOf(DATA_SET).resolve("days_by_" + writer)).size();
    // Stock Spark lists a table's files after EXPLAIN's work is done, and Brigade as part of it.
    Workload plan = Workload.query("plan", Spark.PLAN + join);
    Heat first = lineup.repeat(plan, 1);
    Heat warm = lineup.repeat(plan, ROUNDS);
    Heat explain =
        lineup.repeat(
            Workload.query("explain", "EXPLAIN " + join), testbed.options().repetitions());
    for (Contestant contestant : warm.contestants()) {
      Result cold = first.of(contestant).fastest();
      Runs later = warm.of(contestant);
      table.add(
          List.of(
              contestant.label() + " on files by " + writer,
              Integer.toString(files),
              Figures.seconds(cold.seconds()),
              Long.toString(cold.metric(Metric.FILE_OPENS)),
              Long.toString(cold.metric(Metric.OPENING_THREADS)),
              Figures.seconds(later.seconds()),
              Long.toString(later.fastest().metric(Metric.FILE_OPENS)),
              Figures.ratio(later.seconds() / warm.of(Contestant.STOCK).seconds()),
              Figures.seconds(explain.of(contestant).seconds())));
    }
    List<List<String>> expected = lineup.engine(Contestant.STOCK).rows(join);
    if (!Answers.agree(expected, lineup.engine(Contestant.BRIGADE).rows(join))) {
      throw new IllegalStateException("Brigade and stock Spark disagree on " + join);
    }
  }

  private static String days(String writer) {
    return DATA_SET + ".days_by_" + writer;
  }

  private static String keys(String writer) {
    return DATA_SET + ".keys_by_" + writer;
  }
}
