package org.apache.spark.brigade.benchmark;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Queries that generate orders and their items, with the same columns in both. Keys come in a
 * scattered order, and each order has four items.
 */
record Orders(long count, String keyType) {
  static final String AGGREGATE =
      "SELECT count(*), max(total) FROM (SELECT sum(amount) AS total FROM items GROUP BY k)";

  private static final int ITEMS_PER_ORDER = 4;

  /** A prime above any count, so that multiplying by it permutes the order numbers. */
  private static final long SCATTER = 1_000_000_007L;

  static Orders millions(double millions, Options options) {
    return new Orders(Math.round(millions * options.scale() * 1e6), options.key());
  }

  static TableSpec table(String name, String query) {
    return table(name, query, TableSpec.DEFAULT_BUCKETS);
  }

  static TableSpec table(String name, String query, int buckets) {
    return TableSpec.bucketed(name, query, "k", buckets);
  }

  /** A join that uses both sides' values and returns a few rows. */
  static String join(String orders, String items, String condition) {
    return """
        SELECT o.status, count(*), sum(o.amount), sum(i.amount), sum(i.quantity)
        FROM %s o JOIN %s i ON o.k = i.k AND %s GROUP BY o.status
        """
        .formatted(orders, items, condition);
  }

  static String join(String orders, String items) {
    return join(orders, items, "true");
  }

  long itemCount() {
    return count * ITEMS_PER_ORDER;
  }

  /** The key of an order, as an expression of its number. */
  String key(String number) {
    return keyType.equals("string") ? "concat('order-', " + number + ")" : number;
  }

  /** The key of an order, as a literal. */
  String key(long number) {
    return keyType.equals("string") ? "'order-" + number + "'" : Long.toString(number);
  }

  String orders() {
    return rows(count, scattered());
  }

  String items() {
    return rows(itemCount(), scattered());
  }

  /** As many items, of which every second belongs to one order. */
  String skewedItems() {
    return rows(itemCount(), "if(id % 2 = 0, 0L, " + scattered() + ")");
  }

  /** As many items, of which every third belongs to no order. */
  String orphanedItems() {
    return rows(itemCount(), "if(id % 3 = 0, NULL, " + scattered() + ")");
  }

  /** The orders with the {@code week} of the year, which rises with the order's number. */
  String datedOrders() {
    return rows(count, scattered(), "1 + number * 52 DIV %d AS week".formatted(count));
  }

  /** The items with a {@code moment}, in milliseconds of a day, that no two of an order share. */
  String timedItems() {
    return rows(
        itemCount(),
        scattered(),
        "pmod(xxhash64(id, 't'), 86400) * 1000 + id DIV %d AS moment".formatted(count));
  }

  /** Two for each order. */
  String payments() {
    return rows(2 * count, scattered());
  }

  /** New values for every 20th order, and a fifth as many new orders. */
  String changes() {
    return rows(count * 6 / 100, "id * 20");
  }

  /**
   * So many rows, spread evenly over the orders. A sixth are new ones, and others in each batch.
   */
  String changes(long rows, int batch) {
    return rows(rows, "id * %d + %d".formatted(count * 6 / 5 / rows, batch));
  }

  private String scattered() {
    return "id * %d %% %d".formatted(SCATTER % count, count);
  }

  private String rows(long rows, String number, String... furtherColumns) {
    String further =
        Stream.of(furtherColumns).map(column -> ", " + column).collect(Collectors.joining());
    return """
        SELECT %s AS k, CAST(number %% 7 AS INT) AS store, pmod(xxhash64(id), 100000) AS amount,
          pmod(hash(id, 'q'), 50) AS quantity, concat('state-', pmod(hash(id, 's'), 9)) AS status,
          pmod(hash(id, 'd'), 8) AS d%s
        FROM (SELECT id, %s AS number FROM range(0, %d, 1, 16))
        """
        .formatted(key("number"), further, number, rows);
  }
}
