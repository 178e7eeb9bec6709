package org.apache.spark.brigade.benchmark;

import java.util.Locale;

/** The kind of bucketed table, which decides the hash. */
enum Storage {
  /** Version 2, as Hive 3 and 4 create: version 1 would leave TPC-H's sparse keys uneven. */
  HIVE,
  /** Needs a hand-placed shuffle on stock Spark to get one file a bucket. */
  NATIVE;

  /** The database that holds this kind of copy of a data set. */
  String database(String dataSet) {
    return dataSet + "_" + name().toLowerCase(Locale.ROOT);
  }

  String createTable(TableSpec table, String format) {
    String head = "CREATE TABLE " + table.name();
    return switch (this) {
      case HIVE ->
          "%s %s STORED AS %s TBLPROPERTIES ('bucketing_version' = '2') AS %s"
              .formatted(head, table.layout(), format, table.query());
      case NATIVE ->
          "%s USING %s %s AS SELECT %s * FROM (%s)"
              .formatted(head, format, table.layout(), table.shuffleHint(), table.query());
    };
  }
}
