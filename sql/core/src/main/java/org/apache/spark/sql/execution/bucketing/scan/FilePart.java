package org.apache.spark.sql.execution.bucketing.scan;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.bucketing.KeyRange;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Which of the rows that a task reads from a file belong to its slice. */
sealed interface FilePart extends Serializable {
  /** The whole file is read, and any of its rows may be among these keys. */
  record Unmarked(KeyRange keys) implements FilePart {}

  /**
   * Consecutive rows are read, of which the first and the last few may be other slices'.
   *
   * @param keys in the order of the file
   * @param ceiling the key of the row that follows them, unless they end the file
   */
  record Sorted(KeyRange keys, boolean nullsLast, @Nullable UnsafeRow ceiling)
      implements FilePart {}
}
