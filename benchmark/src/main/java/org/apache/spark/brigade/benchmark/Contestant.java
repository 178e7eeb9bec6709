package org.apache.spark.brigade.benchmark;

import java.util.Locale;

/** An engine and a way of using it. */
enum Contestant {
  /** Brigade with its defaults, on Hive tables. */
  BRIGADE("Brigade", Storage.HIVE),
  /** Stock Spark with its defaults, on the same Hive tables. */
  STOCK("stock", Storage.HIVE),
  /** Stock Spark with every bucketing switch on, on Spark-native copies that Hive cannot use. */
  EXPERT("expert", Storage.NATIVE),
  /** One Trino node, on the Hive tables. */
  TRINO("Trino", Storage.HIVE);

  private final String label;
  private final Storage storage;

  Contestant(String label, Storage storage) {
    this.label = label;
    this.storage = storage;
  }

  String label() {
    return label;
  }

  Storage storage() {
    return storage;
  }

  /** A name for its folders and tables. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}
