package org.apache.spark.sql.execution.bucketing.campaign.queries;

import java.util.List;

/** The formats of random tables, and the column types that each can store. */
public enum TableFormat {
  PARQUET("USING parquet", Types.ONLY_IN_PARQUET),
  ORC("USING orc", Types.NOT_IN_HIVE),
  JSON("USING json", Types.NESTED_OR_BINARY),
  CSV("USING csv", Types.FLAT),
  HIVE_PARQUET("STORED AS PARQUET", Types.NESTED_OR_BINARY),
  HIVE_ORC("STORED AS ORC", Types.NESTED_OR_BINARY),
  HIVE_TEXT("STORED AS TEXTFILE", Types.NESTED_OR_BINARY);

  /** Groups of types. A format that can store one group can store those before it. */
  enum Types {
    FLAT,
    NESTED_OR_BINARY,
    NOT_IN_HIVE,
    /** Variants, and collated strings, which stock Spark writes to ORC but cannot read back. */
    ONLY_IN_PARQUET
  }

  static final List<TableFormat> NATIVE = List.of(PARQUET, PARQUET, PARQUET, ORC, ORC, JSON, CSV);
  static final List<TableFormat> HIVE =
      List.of(HIVE_PARQUET, HIVE_PARQUET, HIVE_ORC, HIVE_ORC, HIVE_TEXT);

  final String clause;
  private final Types widest;

  TableFormat(String clause, Types widest) {
    this.clause = clause;
    this.widest = widest;
  }

  boolean isOrc() {
    return this == ORC || this == HIVE_ORC;
  }

  boolean isParquet() {
    return this == PARQUET || this == HIVE_PARQUET;
  }

  boolean stores(Types types) {
    return types.compareTo(widest) <= 0;
  }
}
