package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.brigade.engine.Engine;

/** The TPC-DS queries, with default join settings, on tables that are bucketed by item. */
final class TpcdsPart {
  private static final String DATA_SET = "tpcds";

  private TpcdsPart() {}

  static void run(Testbed testbed, Report report) throws IOException {
    Map<String, String> queries = TpcdsQueries.read(testbed.downloads());
    queries.keySet().removeIf(name -> !testbed.selection().includes(name));
    if (queries.isEmpty()) {
      return;
    }
    load(testbed, String.join("\n", queries.values()));
    Options options = testbed.options();
    try (Lineup lineup = testbed.start(options.heap(), Contestant.BRIGADE, Contestant.STOCK)) {
      lineup.use(DATA_SET);
      if (options.scale() < 1) {
        // On so few rows, some queries divide by zero.
        lineup.run("SET spark.sql.ansi.enabled = false");
      }
      List<Heat> heats = new ArrayList<>();
      queries.forEach((name, sql) -> heats.add(race(lineup, name, sql)));
      report.comparison(DATA_SET, "TPC-DS on bucketed tables", heats);
    }
    report.files(testbed, DATA_SET, Storage.HIVE);
  }

  /** Generates only the tables that the queries name, since the generator is slow. */
  private static void load(Testbed testbed, String queries) throws IOException {
    try (Lineup lineup = testbed.start(testbed.options().heap(), Contestant.BRIGADE)) {
      Engine spark = lineup.engine(Contestant.BRIGADE);
      List<TableSpec> tables = new ArrayList<>();
      for (String name : TpcTables.TPCDS.names()) {
        if (Pattern.compile("(?i)\\b" + name + "\\b").matcher(queries).find()) {
          String rows = TpcTables.TPCDS.generate(spark, name, testbed.options().scale());
          tables.add(TpcTables.TPCDS.layOut(name, rows, TableSpec.DEFAULT_BUCKETS));
        }
      }
      lineup.write(DATA_SET, tables);
    }
  }

  /** Times the query as it is. If ties make the answers differ, compares them with ties broken. */
  private static Heat race(Lineup lineup, String name, String sql) {
    Heat heat = lineup.time(Workload.query(name, sql));
    if (heat.answersAgree()
        || !LimitTies.explain(heat.results(), sql, lineup.engine(Contestant.STOCK))) {
      heat.checkAnswers();
      return heat;
    }
    int columns = heat.of(Contestant.STOCK).fastest().columns().size();
    lineup.repeat(Workload.query(name, LimitTies.breakTies(sql, columns, "ASC")), 1).checkAnswers();
    return new Heat(name + " (ties)", heat.runs());
  }
}
