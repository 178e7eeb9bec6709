package org.apache.spark.sql.hive.bucketing;

import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes nested queries, each part of which has the columns {@code (k, j, v)}. */
record RandomQueries(RandomTables tables, List<String> names, Random random) {
  String query(int depth) {
    if (depth == 0) {
      return "SELECT k, j, v FROM " + tables.pick(names) + where("d <> 1", "d = 0", "d > 0");
    }
    String a = "(" + query(random.nextInt(depth)) + ")";
    String b = "(" + query(random.nextInt(depth)) + ")";
    return switch (random.nextInt(12)) {
      case 0, 1, 2, 3 -> join(a, b);
      case 4 ->
          "SELECT %s a.* FROM %s a %s JOIN %s b ON %s"
              .formatted(hint(), a, pick("SEMI", "ANTI"), b, on());
      case 5, 6 -> "%s UNION ALL %s".formatted(a, b);
      case 7 -> "%s %s %s".formatted(a, pick("UNION", "INTERSECT", "EXCEPT", "EXCEPT ALL"), b);
      case 8 -> aggregate(a);
      case 9 -> window(a);
      case 10 -> "SELECT * FROM %s a WHERE %s".formatted(a, subquery(b));
      default -> "SELECT * FROM %s ORDER BY v, j, k LIMIT %d".formatted(a, random.nextInt(1, 60));
    };
  }

  /** Settings under which every query must give the same rows. */
  Map<String, String> settings() {
    return Map.of(
        "spark.sql.adaptive.enabled", pick("true", "false"),
        "spark.sql.bucketing.alignment",
            pick("auto", "auto", "auto", "coalesce", "split", "shuffle"),
        "spark.sql.codegen.wholeStage", pick("true", "true", "true", "false"),
        "spark.sql.adaptive.autoBroadcastJoinThreshold", pick("-1", "-1", "1000"),
        "spark.sql.parquet.columnarReaderBatchSize", pick("4096", "3"),
        "spark.sql.orc.columnarReaderBatchSize", pick("4096", "2"),
        "spark.sql.sources.bucketing.autoBucketedScan.enabled",
            pick("true", "true", "true", "false"),
        "spark.sql.sortMergeJoinExec.buffer.in.memory.threshold", pick("1000", "1000", "2"));
  }

  private String join(String a, String b) {
    return "SELECT %s %s AS k, %s AS j, pmod(nvl(a.v, 1) * 31 + nvl(b.v, 2), 9973) AS v FROM %s a %s JOIN %s b ON %s%s"
        .formatted(
            hint(),
            pick("a.k", "a.k", "b.k", "coalesce(a.k, b.k)"),
            pick("a.j", "b.j"),
            a,
            pick("", "", "LEFT", "RIGHT", "FULL"),
            b,
            on(),
            pick("", " AND (a.v + b.v) % 3 = 0", " AND a.v < b.v"));
  }

  private String aggregate(String input) {
    String total =
        pick(
            "sum(v)",
            "count(*) FILTER (WHERE v % 2 = 0)",
            "count(DISTINCT v % 5)",
            "max(v) - min(v)");
    return pick(
            "SELECT k, max(j) AS j, %s AS v FROM %s GROUP BY k",
            "SELECT k, j, %s AS v FROM %s GROUP BY j, k",
            "SELECT max(k) AS k, j, %s AS v FROM %s GROUP BY j")
        .formatted(total, input);
  }

  private String window(String input) {
    return "SELECT k, j, %s OVER (PARTITION BY %s ORDER BY v %s) AS v FROM %s"
        .formatted(pick("rank()", "sum(v)"), pick("k", "k, j", "j, k"), pick("", "DESC"), input);
  }

  private String subquery(String other) {
    return pick(
            "j = 0 OR EXISTS (SELECT 1 FROM %s b WHERE a.k = b.k)",
            "k IN (SELECT k FROM %s)",
            "v > (SELECT avg(v) FROM %s b WHERE a.k = b.k)",
            "v < (SELECT max(v) FROM %s) / 2")
        .formatted(other);
  }

  private String on() {
    return pick(
        "a.k = b.k",
        "a.k = b.k",
        "a.k = b.k",
        "a.j = b.j AND a.k = b.k",
        "a.k = b.k AND a.j <=> b.j",
        "a.k <=> b.k");
  }

  private String hint() {
    return pick("", "", "", "", "/*+ SHUFFLE_HASH(b) */", "/*+ BROADCAST(b) */");
  }

  private String where(String... onPartitions) {
    return switch (random.nextInt(10)) {
      case 0 -> " WHERE " + pick(onPartitions);
      case 1 ->
          " WHERE k IN (%s, %s) %s"
              .formatted(
                  tables.keyLiteral(), tables.keyLiteral(), pick("", "AND j = 1", "OR k IS NULL"));
      case 2 -> " WHERE " + pick("v % 3 > 0", "j IS NOT NULL", "k > " + tables.keyLiteral());
      default -> "";
    };
  }

  private String pick(String... choices) {
    return tables.pick(List.of(choices));
  }
}
