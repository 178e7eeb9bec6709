package org.apache.spark.sql.execution.bucketing.exec.join;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;

/**
 * Which side of a {@link FusedSortMergeJoinExec} has the rows of a key held while the other's are
 * streamed past them.
 *
 * @param reason for EXPLAIN
 * @param streamedToBufferedBytes the size of the other side over that of this one
 */
public record Buffering(
    BuildSide side,
    String reason,
    double streamedToBufferedBytes,
    SideWork streamedWork,
    SideWork bufferedWork)
    implements Serializable {
  @Override
  public String toString() {
    return "buffers the " + (side instanceof BuildLeft$ ? "left" : "right") + " side, " + reason;
  }
}
