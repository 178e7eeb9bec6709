package org.apache.spark.sql.execution.bucketing.operator;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.ExternalAppendOnlyUnsafeRowArray;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The buffered side of a {@link FusedSortMergeJoinExec}: a cursor over its rows, and the run of
 * those with the current key. A run of one row stays in its batch, a longer one is copied, and a
 * long one moves to Spark's spillable array. Generated code calls this class.
 */
public final class MatchingRows {
  private static final long ARENA_BYTES = 4L << 20;

  private final BufferedRows input;
  private final RowArena arena;
  private final SQLMetric spillSize;
  private final int arenaRows = SQLConf.get().sortMergeJoinExecBufferInMemoryThreshold();
  private @Nullable ExternalAppendOnlyUnsafeRowArray overflow;
  private scala.collection.@Nullable Iterator<UnsafeRow> overflowRows;
  private boolean holding;
  private long size;
  private int position;

  public MatchingRows(scala.collection.Iterator<?> input, FusedSortMergeJoinExec join) {
    StructType schema = join.buffered().schema();
    this.input =
        join.buffersBatches()
            ? new BufferedRows.OfBatches(input, schema)
            : new BufferedRows.OfRows(input);
    this.arena = new RowArena(schema.length());
    this.spillSize = join.longMetric("spillSize");
  }

  /** The first row that has been neither skipped nor kept; null at the end. */
  public @Nullable InternalRow peek() {
    return input.peek();
  }

  public void skip() {
    release();
    input.pass();
  }

  /** Adds the row that {@link #peek} gave to the run. */
  public void keep(InternalRow row) {
    release();
    holding = size++ == 0 && input.hold();
    if (!holding) {
      copy(row);
    }
    input.pass();
  }

  public long runSize() {
    return size;
  }

  public void clearRun() {
    size = 0;
    holding = false;
    arena.clear();
    if (overflow != null) {
      spillSize.add(overflow.spillSize());
      overflow.clear();
      overflow = null;
      overflowRows = null;
    }
  }

  /** The first row of the run; null if it is empty. */
  public @Nullable InternalRow first() {
    if (holding) {
      return input.held();
    }
    position = 0;
    if (overflow != null) {
      overflowRows = overflow.generateIterator();
    }
    return next();
  }

  /** The next row of the run; null at its end. */
  public @Nullable InternalRow next() {
    if (position < arena.size()) {
      return arena.get(position++);
    }
    return overflowRows != null && overflowRows.hasNext() ? overflowRows.next() : null;
  }

  private void release() {
    if (holding) {
      holding = false;
      copy(input.held());
    }
  }

  private void copy(InternalRow row) {
    if (overflow == null && arena.bytes() < ARENA_BYTES && arena.size() < arenaRows) {
      arena.add(input.toUnsafe(row));
      return;
    }
    if (overflow == null) {
      SQLConf conf = SQLConf.get();
      overflow =
          new ExternalAppendOnlyUnsafeRowArray(
              0,
              0,
              conf.sortMergeJoinExecBufferSpillThreshold(),
              conf.sortMergeJoinExecBufferSpillSizeThreshold());
    }
    overflow.add(input.toUnsafe(row));
  }
}
