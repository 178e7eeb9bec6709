package org.apache.spark.brigade.upstream.queries;

/** What became of a query. */
enum Verdict {
  SAME("gave the expected answer"),
  SAME_IN_TOTAL_ORDER("depend on row order, and agreed with unbucketed rows once ties were broken"),
  ORDER_DEPENDENT("left out: they depend on row order even then, or call rand()"),
  DIFFERENT("DIFFERED"),
  NOT_STORABLE("not run: their tables have no usable key, or a type that Parquet cannot store"),
  NO_TABLE("not run: they have no table to bucket, or the analyzer refuses them as expected");

  final String description;

  Verdict(String description) {
    this.description = description;
  }

  boolean isCompared() {
    return this == SAME || this == SAME_IN_TOTAL_ORDER || this == DIFFERENT;
  }
}
