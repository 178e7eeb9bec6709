package org.apache.spark.sql.execution.bucketing.join;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/** A cursor over the buffered side of a join, whose rows come one by one or in batches. */
abstract sealed class BufferedRows {
  /** The first row that has not been passed; null at the end. It is valid until {@link #pass}. */
  abstract @Nullable InternalRow peek();

  abstract void pass();

  /** Whether the current row stays readable through {@link #held} after it has been passed. */
  abstract boolean hold();

  /** The row that was last held, until the cursor has moved on by more than one row. */
  abstract InternalRow held();

  abstract UnsafeRow toUnsafe(InternalRow row);

  static final class OfRows extends BufferedRows {
    private final scala.collection.Iterator<?> input;
    private @Nullable InternalRow head;

    OfRows(scala.collection.Iterator<?> input) {
      this.input = input;
    }

    @Override
    @Nullable InternalRow peek() {
      if (head == null && input.hasNext()) {
        head = (InternalRow) input.next();
      }
      return head;
    }

    @Override
    void pass() {
      head = null;
    }

    @Override
    boolean hold() {
      return false;
    }

    @Override
    InternalRow held() {
      throw new IllegalStateException("A row is overwritten by the next");
    }

    @Override
    UnsafeRow toUnsafe(InternalRow row) {
      return (UnsafeRow) row;
    }
  }

  static final class OfBatches extends BufferedRows {
    private final scala.collection.Iterator<?> input;
    private final UnsafeProjection projection;
    private final ColumnVector[] columns;
    private final ColumnarBatchRow head;
    private final ColumnarBatchRow held;
    private int size;

    OfBatches(scala.collection.Iterator<?> input, StructType schema) {
      this.input = input;
      this.projection = UnsafeProjection.create(schema);
      this.columns = new ColumnVector[schema.length()];
      this.head = new ColumnarBatchRow(columns);
      this.held = new ColumnarBatchRow(columns);
    }

    @Override
    @Nullable InternalRow peek() {
      while (head.rowId == size) {
        if (!input.hasNext()) {
          return null;
        }
        ColumnarBatch batch = (ColumnarBatch) input.next();
        Arrays.setAll(columns, batch::column);
        size = batch.numRows();
        head.rowId = 0;
      }
      return head;
    }

    @Override
    void pass() {
      head.rowId++;
    }

    /** A batch's last row is gone as soon as the next one is looked at. */
    @Override
    boolean hold() {
      held.rowId = head.rowId;
      return head.rowId + 1 < size;
    }

    @Override
    InternalRow held() {
      return held;
    }

    @Override
    UnsafeRow toUnsafe(InternalRow row) {
      return projection.apply(row);
    }
  }
}
