package org.apache.spark.brigade.engine;

import java.util.List;

/** A running SQL engine that takes one statement at a time. */
public interface Engine extends AutoCloseable {
  /** Runs a statement to its end, and throws if the engine rejects or fails it. */
  Result run(String sql);

  default List<List<String>> rows(String sql) {
    return run(sql).rows();
  }

  @Override
  void close();
}
