package org.apache.spark.brigade.upstream.queries;

/** What is counted among the queries that were compared. */
enum Feature {
  VALUES("returned rows, other than only NULLs and zeros"),
  BUCKETED_SCAN("used a bucketed scan"),
  FUSED_OPERATOR("used a fused operator"),
  FUSED_JOIN("used FusedSortMergeJoin"),
  FUSED_AGGREGATE("used FusedSortAggregate"),
  BATCH_AGGREGATE("used BatchAggregate"),
  BATCH_WINDOW("used BatchWindow");

  final String description;

  Feature(String description) {
    this.description = description;
  }
}
