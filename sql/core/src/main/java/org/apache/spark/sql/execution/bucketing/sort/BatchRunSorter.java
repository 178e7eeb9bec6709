package org.apache.spark.sql.execution.bucketing.sort;

import com.google.common.collect.AbstractIterator;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.bucketing.scan.GatheredBatch;
import org.apache.spark.sql.execution.bucketing.spill.RowBatcher;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/**
 * {@link RunSorter} for batches. The runs that end inside a batch are put in order where they lie.
 * Its last run may go on in later batches, and so is copied.
 */
final class BatchRunSorter extends AbstractIterator<ColumnarBatch> {

  private final Iterator<ColumnarBatch> input;
  private final SortedRun lastRun;
  private final BaseOrdering ordering;
  private final UnsafeProjection toUnsafe;
  private final RowBatcher toBatches;
  private final GatheredBatch gathered;
  private final ColumnVector[] columns;
  private final ColumnarBatchRow left;
  private final ColumnarBatchRow right;
  private int[] order = new int[0];
  private int position;
  private int size;

  BatchRunSorter(PartialSortExec sort, Iterator<ColumnarBatch> input, SQLMetric spillSize) {
    StructType schema = sort.schema().asNullable();
    this.input = input;
    this.lastRun = new SortedRun(sort, spillSize);
    this.ordering = RowOrdering.create(sort.sortOrder(), sort.output());
    this.toUnsafe = UnsafeProjection.create(schema);
    this.toBatches = new RowBatcher(schema);
    this.gathered = new GatheredBatch(schema, 1);
    this.columns = new ColumnVector[schema.length()];
    this.left = new ColumnarBatchRow(columns);
    this.right = new ColumnarBatchRow(columns);
  }

  @Override
  protected @Nullable ColumnarBatch computeNext() {
    if (lastRun.hasNext()) {
      return toBatches.nextBatch(lastRun);
    } else if (!hasRow()) {
      return endOfData();
    }
    int end = startOfRun(size - 1);
    if (position < end) {
      return sortInPlace(end);
    }
    lastRun.start(toUnsafe.apply(at(left, position++)));
    while (hasRow() && lastRun.isContinuedBy(at(left, position))) {
      lastRun.add(toUnsafe.apply(at(left, position++)));
    }
    lastRun.sort();
    return toBatches.nextBatch(lastRun);
  }

  private boolean hasRow() {
    while (position == size && input.hasNext()) {
      ColumnarBatch batch = input.next();
      Arrays.setAll(columns, batch::column);
      gathered.setSource(0, batch);
      position = 0;
      size = batch.numRows();
    }
    return position < size;
  }

  /** A run is looked for only where two neighbours are out of order. */
  private ColumnarBatch sortInPlace(int end) {
    order = end > order.length ? new int[size] : order;
    order[position] = position;
    for (int row = position + 1; row < end; ) {
      if (compare(row - 1, row) <= 0) {
        order[row] = row;
        row++;
      } else {
        int start = startOfRun(row);
        while (row < end && lastRun.samePrefix(at(left, start), at(right, row))) {
          row++;
        }
        SortedRun.sort(order, start, row, this::compare);
      }
    }
    gathered.clear(size);
    while (position < end) {
      gathered.add(0, order[position++]);
    }
    return gathered.finish();
  }

  private int startOfRun(int row) {
    int start = row;
    while (start > position && lastRun.samePrefix(at(left, start - 1), at(right, row))) {
      start--;
    }
    return start;
  }

  private int compare(int a, int b) {
    return ordering.compare(at(left, a), at(right, b));
  }

  private static InternalRow at(ColumnarBatchRow view, int row) {
    view.rowId = row;
    return view;
  }
}
