package org.apache.spark.sql.execution.bucketing.scan;

import java.util.Arrays;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A batch made of chosen rows of other batches, valid for as long as those are. */
final class GatheredBatch {
  private final GatheredVector[] columns;
  private final ColumnarBatch batch;
  private int[] sourceOf = new int[0];
  private int[] rowOf = new int[0];
  private int size;

  GatheredBatch(StructType schema, int sources) {
    columns = new GatheredVector[schema.length()];
    Arrays.setAll(
        columns, i -> new GatheredVector(schema.apply(i).dataType(), new ColumnVector[sources]));
    batch = new ColumnarBatch(columns);
  }

  void setSource(int source, ColumnarBatch rows) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].setSource(source, rows.column(i));
    }
  }

  /** Forgets a source that has ended, since its reader has freed the vectors. */
  void dropSource(int source) {
    for (GatheredVector column : columns) {
      column.setSource(source, null);
    }
  }

  /** Starts a batch of up to so many rows. */
  void clear(int capacity) {
    size = 0;
    if (capacity > rowOf.length) {
      sourceOf = new int[capacity];
      rowOf = new int[capacity];
    }
  }

  void add(int source, int row) {
    sourceOf[size] = source;
    rowOf[size++] = row;
  }

  int size() {
    return size;
  }

  ColumnarBatch finish() {
    for (GatheredVector column : columns) {
      column.select(sourceOf, rowOf, size);
    }
    batch.setNumRows(size);
    return batch;
  }
}
