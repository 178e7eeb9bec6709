package org.apache.spark.sql.execution.bucketing.operator;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;

/**
 * Which side of a {@link FusedSortMergeJoinExec} has the rows of a key held while the other's are
 * streamed past them.
 *
 * @param reason for EXPLAIN
 * @param streamedToBufferedBytes the size of the other side over that of this one
 * @param readsToEnd whether the side computes something that may fail. Stock Spark computes that
 *     for every row before it shuffles, so we do not stop at the last streamed key.
 */
public record Buffering(
    BuildSide side, String reason, double streamedToBufferedBytes, boolean readsToEnd)
    implements Serializable {
  @Override
  public String toString() {
    return "buffers the " + (side instanceof BuildLeft$ ? "left" : "right") + " side, " + reason;
  }
}
