package org.apache.spark.sql.execution.bucketing.exec.scan;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.bucketing.table.catalog.RowLayout;
import org.apache.spark.sql.types.StructType;

/** What a scan does with its readers' output, once for rows and once for column batches. */
public interface RowsOrBatches<T> extends Serializable {
  Class<T> type();

  Iterator<T> filter(Iterator<T> input, Predicate<InternalRow> keep, StructType schema);

  /** Merges inputs that are sorted by the layout, none of which overwrites another's rows. */
  Iterator<T> merge(List<Iterator<T>> inputs, RowLayout layout);

  /** Gives a file's items memory of their own, since the readers of one format may share a row. */
  Iterator<T> detach(Iterator<T> input, StructType schema);

  /**
   * Returns a function that is shown a file's detached items, and tells their rows' recent size.
   */
  ToDoubleFunction<T> meter();

  /** The number of decoded rows that a reader holds while it shows this item. */
  int rowsInReader(T item);

  /** Shows the items as rows, each of which is valid until the next. */
  void forEachRow(Iterator<T> input, StructType schema, Consumer<UnsafeRow> action);

  /** The inverse of {@link #forEachRow}. */
  Iterator<T> restore(Iterator<UnsafeRow> rows, StructType schema);
}
