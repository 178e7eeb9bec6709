package org.apache.spark.brigade.benchmark;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.brigade.engine.Engine;

/**
 * The tables of a TPC suite, and how we lay them out.
 *
 * @param bucketKeys the key of each table that is bucketed
 */
record TpcTables(String suite, Map<String, String> bucketKeys, List<String> unbucketed) {
  static final TpcTables TPCH =
      new TpcTables(
          "tpch",
          Map.of(
              "lineitem", "l_orderkey",
              "orders", "o_orderkey",
              "partsupp", "ps_partkey",
              "part", "p_partkey",
              "customer", "c_custkey"),
          List.of("supplier", "nation", "region"));

  static final TpcTables TPCDS =
      new TpcTables(
          "tpcds",
          Map.of(
              "store_sales", "ss_item_sk",
              "store_returns", "sr_item_sk",
              "catalog_sales", "cs_item_sk",
              "catalog_returns", "cr_item_sk",
              "web_sales", "ws_item_sk",
              "web_returns", "wr_item_sk",
              "inventory", "inv_item_sk",
              "item", "i_item_sk",
              "customer", "c_customer_sk"),
          List.of(
              "call_center",
              "catalog_page",
              "customer_address",
              "customer_demographics",
              "date_dim",
              "household_demographics",
              "income_band",
              "promotion",
              "reason",
              "ship_mode",
              "store",
              "time_dim",
              "warehouse",
              "web_page",
              "web_site"));

  List<String> names() {
    return Stream.concat(bucketKeys.keySet().stream(), unbucketed.stream()).sorted().toList();
  }

  /** Defines a view that generates a table's rows, and returns the query for them. */
  String generate(Engine spark, String table, double scale) {
    spark.run(
        """
        CREATE TEMPORARY VIEW generated_%s USING org.apache.spark.brigade.worker.TpcSource
        OPTIONS (suite '%s', table '%s', scale '%s')
        """
            .formatted(table, suite, table, scale));
    return "SELECT * FROM generated_" + table;
  }

  TableSpec layOut(String table, String query, int buckets) {
    String key = bucketKeys.get(table);
    return key == null
        ? TableSpec.unbucketed(table, query)
        : TableSpec.bucketed(table, query, key, buckets);
  }
}
