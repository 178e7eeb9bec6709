package org.apache.spark.brigade.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The 22 queries in the generator's jar, in a form that both Spark and Trino take. */
final class TpchQueries {
  private static final int COUNT = 22;

  private TpchQueries() {}

  static List<Workload> all() throws IOException {
    List<Workload> queries = new ArrayList<>();
    for (int number = 1; number <= COUNT; number++) {
      queries.add(Workload.query("Q" + number, portable(read(number))));
    }
    return queries;
  }

  private static String read(int number) throws IOException {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return new String(Objects.requireNonNull(text).readAllBytes(), UTF_8);
    }
  }

  private static String portable(String sql) {
    // Q6 has literals that only Trino knows.
    return sql.replaceAll("decimal '([\\d.]+)'", "$1")
        // Q15 is two statements.
        .replaceFirst("(?s)CREATE OR REPLACE VIEW revenue AS(.*?);(.*);", "WITH revenue AS ($1)$2")
        // Q15 also tests two sums of doubles for equality. Their exact values have four decimals.
        .replaceFirst("(sum\\(.*\\)) AS total_revenue", "round($1, 4) AS total_revenue");
  }
}
