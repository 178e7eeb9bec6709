package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The queries of three other parts, with Comet loaded into both Brigade and stock Spark. */
final class CometPart {
  /** The start of a line of a plan, up to the name of an operator of Comet's. */
  private static final Pattern COMET_OPERATOR = Pattern.compile("(?m)^[ :+*()\\d-]*Comet");

  private CometPart() {}

  static void run(Testbed testbed, Report report) throws IOException {
    JoinsPart.load(testbed, Contestant.BRIGADE);
    NightlyPart.load(testbed, Contestant.BRIGADE);
    TpchPart.load(testbed, Contestant.BRIGADE);
    compare(
        report,
        "comet-joins",
        "Joins with Comet",
        race(testbed, JoinsPart::prepare, JoinsPart.queries()));
    compare(
        report,
        "comet-nightly",
        "Nightly queries with Comet",
        race(testbed, NightlyPart::prepare, NightlyPart.queries()));
    compare(
        report,
        "comet-tpch",
        "TPC-H with Comet",
        race(testbed, TpchPart::prepare, TpchQueries.all()));
  }

  private static List<Heat> race(Testbed testbed, Consumer<Lineup> prepare, List<Workload> queries)
      throws IOException {
    Contest contest = new Contest(testbed, queries, List.of());
    contest.run(prepare, Contestant.BRIGADE_WITH_COMET, Contestant.STOCK_WITH_COMET);
    return contest.heatsOf(queries);
  }

  /**
   * Comet silently falls back to Spark's operators, so the report also counts those that it ran.
   */
  private static void compare(Report report, String chartName, String title, List<Heat> heats)
      throws IOException {
    if (heats.isEmpty()) {
      return;
    }
    report.comparison(chartName, title, heats);
    MarkdownTable table = new MarkdownTable(List.of("", "Brigade", "stock"));
    for (Heat heat : heats) {
      List<String> row = new ArrayList<>(List.of(heat.name()));
      for (Runs runs : heat.runs().values()) {
        row.add(Long.toString(COMET_OPERATOR.matcher(runs.fastest().plan()).results().count()));
      }
      table.add(row);
    }
    report.table(title + ": Comet's operators in each plan", table);
  }
}
