package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.benchmark.TPCDSSchemaHelper;
import scala.jdk.javaapi.CollectionConverters;

/** Two databases with the same TPC-DS tables, unbucketed in one and bucketed in the other. */
final class TpcdsWarehouses {
  static final String PLAIN = "plain";
  static final String BUCKETED = "bucketed";

  /**
   * The sort columns of the fact tables, which are bucketed on the first. So they meet item, and
   * sales meet their returns. A dimension is bucketed and sorted on its first column, its key.
   */
  private static final Map<String, List<String>> FACT_ORDERS =
      Map.of(
          "store_sales", List.of("ss_item_sk", "ss_ticket_number"),
          "store_returns", List.of("sr_item_sk", "sr_ticket_number"),
          "catalog_sales", List.of("cs_item_sk", "cs_order_number"),
          "catalog_returns", List.of("cr_item_sk", "cr_order_number"),
          "web_sales", List.of("ws_item_sk", "ws_order_number"),
          "web_returns", List.of("wr_item_sk", "wr_order_number"),
          "inventory", List.of("inv_item_sk"));

  private final SparkSession spark;
  private final long seed;
  private final Hash hash;
  private final Set<String> loaded = new HashSet<>();

  TpcdsWarehouses(SparkSession spark, long seed) {
    this.spark = spark;
    this.seed = seed;
    hash = Hash.values()[Math.floorMod(seed, Hash.values().length)];
    spark.sql("CREATE DATABASE " + PLAIN);
    spark.sql("CREATE DATABASE " + BUCKETED);
  }

  static boolean isFact(String table) {
    return FACT_ORDERS.containsKey(table);
  }

  /** Loads the tables that a query names, unless an earlier one did. */
  void loadFor(String sql) throws IOException {
    Set<String> tables = CollectionConverters.asJava(TPCDSSchemaHelper.getTableColumns()).keySet();
    for (String word : sql.toLowerCase(Locale.ROOT).split("\\W+")) {
      if (tables.contains(word) && loaded.add(word)) {
        load(word);
      }
    }
  }

  private void load(String table) throws IOException {
    Dataset<Row> rows = TpcdsData.generate(spark, table);
    String columns = TPCDSSchemaHelper.getTableColumns().apply(table).toDDL();
    spark.sql("CREATE TABLE %s.%s (%s) USING parquet".formatted(PLAIN, table, columns));
    rows.coalesce(1).write().insertInto(PLAIN + "." + table);

    Random random = Seeds.random(seed, table);
    List<String> order = FACT_ORDERS.getOrDefault(table, List.of(rows.columns()[0]));
    String clauses =
        hash.clauses(
            Seeds.pick(random, List.of("parquet", "orc")),
            order.subList(0, 1),
            order,
            Seeds.pick(random, isFact(table) ? List.of(2, 4) : List.of(1, 2, 2)));
    System.out.printf("Table %s: %s%n", table, clauses);
    spark.sql("CREATE TABLE %s.%s (%s) %s".formatted(BUCKETED, table, columns, clauses));
    spark.table(PLAIN + "." + table).write().insertInto(BUCKETED + "." + table);
  }
}
