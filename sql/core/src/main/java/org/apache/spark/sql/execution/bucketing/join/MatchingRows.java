package org.apache.spark.sql.execution.bucketing.join;

import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.bucketing.spill.RowArena;
import org.apache.spark.sql.execution.bucketing.spill.SpillFile;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The buffered side of a {@link FusedSortMergeJoinExec}: a cursor over its rows, and the run of
 * those with the current key. A run of one row stays in its batch. A longer one is copied, and what
 * it has beyond a few megabytes is spilled. Generated code calls this class.
 */
public final class MatchingRows {
  private static final long ARENA_BYTES = 4L << 20;

  private final BufferedRows input;
  private final RowArena arena;
  private final SpillFile spilled;
  private final SQLMetric spillSize;
  private final int arenaRows = SQLConf.get().sortMergeJoinExecBufferInMemoryThreshold();
  private @Nullable Iterator<UnsafeRow> spilledRows;
  private boolean hasPassedRow;
  private boolean holding;
  private long size;
  private int position;

  public MatchingRows(
      scala.collection.Iterator<?> input,
      StructType schema,
      boolean columnar,
      SQLMetric spillSize) {
    this.input =
        columnar ? new BufferedRows.OfBatches(input, schema) : new BufferedRows.OfRows(input);
    this.arena = new RowArena(schema.length());
    this.spilled = new SpillFile(schema.length());
    this.spillSize = spillSize;
  }

  /** The first row that has been neither skipped nor kept; null at the end. */
  public @Nullable InternalRow peek() {
    return input.peek();
  }

  /** Whether the side has no rows at all. It may read the first. */
  public boolean isEmpty() {
    return !hasPassedRow && peek() == null;
  }

  public void skip() {
    release();
    input.pass();
    hasPassedRow = true;
  }

  public void skipRest() {
    while (peek() != null) {
      skip();
    }
  }

  /** Adds the row that {@link #peek} gave to the run. */
  public void keep(InternalRow row) {
    release();
    holding = size++ == 0 && input.hold();
    if (!holding) {
      copy(row);
    }
    input.pass();
    hasPassedRow = true;
  }

  public long runSize() {
    return size;
  }

  public void clearRun() {
    size = 0;
    holding = false;
    arena.clear();
    spilled.clear();
  }

  /** The first row of the run, which must have one. */
  public InternalRow first() {
    if (holding) {
      return input.held();
    }
    position = 0;
    spilledRows = null;
    return next();
  }

  /** The next row of the run, which must have one more. */
  public InternalRow next() {
    if (position < arena.size()) {
      return arena.get(position++);
    }
    if (spilledRows == null) {
      spilledRows = spilled.read();
    }
    return spilledRows.next();
  }

  /** Copies a row that is held in its batch, before the cursor may leave that batch. */
  private void release() {
    if (holding) {
      holding = false;
      copy(input.held());
    }
  }

  private void copy(InternalRow row) {
    UnsafeRow unsafe = input.toUnsafe(row);
    if (arena.bytes() < ARENA_BYTES && arena.size() < arenaRows) {
      arena.add(unsafe);
    } else {
      spilled.add(unsafe);
      spillSize.add(unsafe.getSizeInBytes());
    }
  }
}
