package org.apache.spark.brigade.benchmark;

import java.util.List;
import java.util.Map;
import org.apache.spark.brigade.engine.Engine;

/** The TPC-H tables, and the keys that we bucket them by. */
final class TpchTables {
  static final List<String> NAMES =
      List.of("lineitem", "orders", "partsupp", "part", "customer", "supplier", "nation", "region");

  private static final Map<String, String> BUCKET_KEYS =
      Map.of(
          "lineitem", "l_orderkey",
          "orders", "o_orderkey",
          "partsupp", "ps_partkey",
          "part", "p_partkey",
          "customer", "c_custkey");

  private TpchTables() {}

  /** Defines a view that generates a table's rows, and returns the query for them. */
  static String generate(Engine spark, String table, double scale) {
    spark.run(
        """
        CREATE TEMPORARY VIEW generated_%s USING org.apache.spark.brigade.worker.TpchSource
        OPTIONS (table '%s', scale '%s')
        """
            .formatted(table, table, scale));
    return "SELECT * FROM generated_" + table;
  }

  /** The three small tables stay unbucketed. */
  static TableSpec layOut(String table, String query, int buckets) {
    String key = BUCKET_KEYS.get(table);
    return key == null
        ? TableSpec.unbucketed(table, query)
        : TableSpec.bucketed(table, query, key, buckets);
  }
}
