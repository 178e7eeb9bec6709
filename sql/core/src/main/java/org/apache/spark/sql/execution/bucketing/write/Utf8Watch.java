package org.apache.spark.sql.execution.bucketing.write;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.WriteJobStatsTracker;
import org.apache.spark.sql.execution.datasources.WriteTaskStats;
import org.apache.spark.sql.execution.datasources.WriteTaskStatsTracker;
import scala.collection.immutable.Seq;

/**
 * Notices, while a write's tasks run, whether some string columns hold bytes that are not UTF-8.
 */
final class Utf8Watch implements WriteJobStatsTracker {
  private static final long serialVersionUID = 1;

  private final int[] ordinals;
  private boolean sawInvalid;

  private record Seen(boolean invalid) implements WriteTaskStats {}

  /** The ordinals count the columns that go into the files. */
  Utf8Watch(List<Integer> ordinals) {
    this.ordinals = ordinals.stream().mapToInt(Integer::intValue).toArray();
  }

  boolean hasColumns() {
    return ordinals.length > 0;
  }

  boolean sawInvalid() {
    return sawInvalid;
  }

  @Override
  public void processStats(Seq<WriteTaskStats> stats, long jobCommitTime) {
    sawInvalid |= stats.contains(new Seen(true));
  }

  @Override
  public WriteTaskStatsTracker newTaskInstance() {
    return new WriteTaskStatsTracker() {
      private boolean invalid;

      @Override
      public void newRow(String file, InternalRow row) {
        for (int ordinal : ordinals) {
          invalid |= !row.isNullAt(ordinal) && !row.getUTF8String(ordinal).isValid();
        }
      }

      @Override
      public WriteTaskStats getFinalStats(long taskCommitTime) {
        return new Seen(invalid);
      }

      @Override
      public void newPartition(InternalRow values) {}

      @Override
      public void newFile(String file) {}

      @Override
      public void closeFile(String file) {}
    };
  }
}
