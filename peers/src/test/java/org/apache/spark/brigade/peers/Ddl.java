package org.apache.spark.brigade.peers;

/** Table definitions for {@link Pairs}, in words that Spark and Hive both take. */
final class Ddl {
  private Ddl() {}

  static String buckets(int count) {
    return "CLUSTERED BY (k) SORTED BY (k) INTO " + count + " BUCKETS";
  }

  static String create(String table, String layout, int version) {
    return "CREATE TABLE %s (k INT, v INT) %s STORED AS ORC TBLPROPERTIES ('bucketing_version'='%d')"
        .formatted(table, layout, version);
  }
}
