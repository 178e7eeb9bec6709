package org.apache.spark.brigade.engine;

/** What an engine can count while it runs a statement. */
public enum Metric {
  /** Bytes that tasks wrote to shuffle files. */
  SHUFFLED_BYTES,
  /** Bytes of operator memory: Spark's hungriest task, or Trino's whole query. */
  PEAK_MEMORY,
  /** Times that a data file was opened for reading. */
  FILE_OPENS,
  /** Threads that opened a data file. */
  OPENING_THREADS
}
