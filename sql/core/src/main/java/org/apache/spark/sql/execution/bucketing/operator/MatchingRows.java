package org.apache.spark.sql.execution.bucketing.operator;

import static java.util.Objects.requireNonNull;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.ExternalAppendOnlyUnsafeRowArray;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The buffered side of a {@link FusedSortMergeJoinExec}: a cursor over its rows, and the run of
 * those with the current key. A long run moves to Spark's spillable array. Generated code calls it.
 */
public final class MatchingRows {
  private static final long ARENA_BYTES = 4L << 20;

  private final scala.collection.Iterator<?> input;
  private final RowArena arena;
  private final SQLMetric spillSize;
  private final int arenaRows = SQLConf.get().sortMergeJoinExecBufferInMemoryThreshold();
  private @Nullable UnsafeRow head;
  private @Nullable ExternalAppendOnlyUnsafeRowArray overflow;
  private scala.collection.@Nullable Iterator<UnsafeRow> overflowRows;
  private int position;

  public MatchingRows(scala.collection.Iterator<?> input, int fields, SQLMetric spillSize) {
    this.input = input;
    this.arena = new RowArena(fields);
    this.spillSize = spillSize;
  }

  /** The first row that has been neither skipped nor kept; null at the end. */
  public @Nullable UnsafeRow peek() {
    if (head == null && input.hasNext()) {
      head = (UnsafeRow) input.next();
    }
    return head;
  }

  public void skip() {
    head = null;
  }

  /** Adds the row that {@link #peek} gave to the run. */
  public void keep() {
    UnsafeRow row = requireNonNull(head);
    head = null;
    if (overflow == null && arena.bytes() < ARENA_BYTES && arena.size() < arenaRows) {
      arena.add(row);
    } else {
      overflow().add(row);
    }
  }

  public boolean isRunEmpty() {
    return arena.size() == 0 && overflow == null;
  }

  public void clearRun() {
    arena.clear();
    if (overflow != null) {
      spillSize.add(overflow.spillSize());
      overflow.clear();
      overflow = null;
      overflowRows = null;
    }
  }

  public void rewind() {
    position = 0;
    if (overflow != null) {
      overflowRows = overflow.generateIterator();
    }
  }

  /** The next row of the run; null at its end. */
  public @Nullable UnsafeRow next() {
    if (position < arena.size()) {
      return arena.get(position++);
    }
    return overflowRows != null && overflowRows.hasNext() ? overflowRows.next() : null;
  }

  private ExternalAppendOnlyUnsafeRowArray overflow() {
    if (overflow == null) {
      SQLConf conf = SQLConf.get();
      overflow =
          new ExternalAppendOnlyUnsafeRowArray(
              0,
              0,
              conf.sortMergeJoinExecBufferSpillThreshold(),
              conf.sortMergeJoinExecBufferSpillSizeThreshold());
    }
    return overflow;
  }
}
