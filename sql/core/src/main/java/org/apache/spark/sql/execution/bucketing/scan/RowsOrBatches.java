package org.apache.spark.sql.execution.bucketing.scan;

import com.google.common.collect.Iterators;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Filtering and merging, for readers that give rows and for those that give batches. */
public interface RowsOrBatches<T> extends Serializable {
  Class<T> type();

  Iterator<T> filter(Iterator<T> input, Predicate<InternalRow> keep, RowLayout layout);

  /** Merges inputs that are sorted by the layout, none of which overwrites another's rows. */
  Iterator<T> merge(List<Iterator<T>> inputs, RowLayout layout);

  /** For the files of one reader, which may share a row between them. */
  Iterator<T> detach(Iterator<T> input);

  /** One row at a time. */
  record Rows() implements RowsOrBatches<InternalRow> {
    @Override
    public Class<InternalRow> type() {
      return InternalRow.class;
    }

    @Override
    public Iterator<InternalRow> filter(
        Iterator<InternalRow> input, Predicate<InternalRow> keep, RowLayout layout) {
      return Iterators.filter(input, keep::test);
    }

    @Override
    public Iterator<InternalRow> merge(List<Iterator<InternalRow>> inputs, RowLayout layout) {
      return new RowMerge(inputs, new MergeKey(layout.ordering(layout.columns())));
    }

    @Override
    public Iterator<InternalRow> detach(Iterator<InternalRow> input) {
      return Iterators.transform(input, InternalRow::copy);
    }
  }

  /** Column batches, whose values are never copied. */
  record Batches() implements RowsOrBatches<ColumnarBatch> {
    @Override
    public Class<ColumnarBatch> type() {
      return ColumnarBatch.class;
    }

    @Override
    public Iterator<ColumnarBatch> filter(
        Iterator<ColumnarBatch> input, Predicate<InternalRow> keep, RowLayout layout) {
      GatheredBatch kept = new GatheredBatch(layout.schema(), 1);
      return Iterators.transform(
          input,
          batch ->
              kept.keep(
                  batch,
                  () -> {
                    for (int row = 0; row < batch.numRows(); row++) {
                      if (keep.test(batch.getRow(row))) {
                        kept.add(0, row);
                      }
                    }
                  }));
    }

    @Override
    public Iterator<ColumnarBatch> merge(List<Iterator<ColumnarBatch>> inputs, RowLayout layout) {
      return new BatchMerge(
          inputs, layout.schema(), new MergeKey(layout.ordering(layout.columns())));
    }

    @Override
    public Iterator<ColumnarBatch> detach(Iterator<ColumnarBatch> input) {
      return input;
    }
  }
}
