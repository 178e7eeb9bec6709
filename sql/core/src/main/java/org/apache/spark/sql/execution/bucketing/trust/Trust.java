package org.apache.spark.sql.execution.bucketing.trust;

/** How far a file is trusted to be in the bucket and the order that its label claims, and why. */
public sealed interface Trust {
  Trust WRITTEN = new Written();
  Trust BELIEVED = new Believed();

  /**
   * Brigade wrote the file in this layout, and readers get the values that it hashed and sorted.
   */
  record Written() implements Trust {}

  /** Only the file's name fits. It is sampled, and its rows are checked whenever they are read. */
  record Believed() implements Trust {}

  /** Whether all rows are in their bucket and in order, NULLs included, and so need no check. */
  default boolean provesLayout() {
    return this instanceof Written;
  }
}
