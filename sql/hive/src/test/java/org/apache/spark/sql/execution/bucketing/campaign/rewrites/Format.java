package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

/** The formats of the tables. */
enum Format {
  PARQUET,
  ORC,
  TEXT
}
