package org.apache.spark.brigade.upstream.queries;

import java.util.List;

/** The three kinds of bucketed table. */
enum Hash {
  HIVE_1,
  HIVE_2,
  NATIVE;

  /** The clauses of CREATE TABLE that follow the table's name. */
  String clauses(String format, List<String> keys, List<String> order, int count) {
    String buckets =
        "CLUSTERED BY (%s) SORTED BY (%s) INTO %d BUCKETS"
            .formatted(String.join(", ", keys), String.join(", ", order), count);
    return this == NATIVE
        ? "USING %s %s".formatted(format, buckets)
        : "%s STORED AS %s TBLPROPERTIES ('bucketing_version' = '%d')"
            .formatted(buckets, format, this == HIVE_1 ? 1 : 2);
  }
}
