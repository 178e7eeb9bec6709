package org.apache.spark.sql.execution.bucketing.exec.scan;

import com.google.common.base.Preconditions;
import com.google.common.collect.AbstractIterator;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.jspecify.annotations.Nullable;

/**
 * The rows or batches of one file. At their end, or when closed, it lets go of all that it holds.
 */
interface FileItems<T> extends Iterator<T> {
  void close();

  /** Stock's reader, which on its own would stay in memory until the task ends. */
  final class Stock<T> extends AbstractIterator<T> implements FileItems<T> {
    private final Class<T> type;
    private final scala.collection.Iterator<?> reader;
    private boolean closed;

    /** A file scan's iterator holds batches under the name of rows when it is asked for batches. */
    Stock(Class<T> type, scala.collection.Iterator<?> reader) {
      this.type = type;
      this.reader = reader;
    }

    @Override
    protected @Nullable T computeNext() {
      Preconditions.checkState(!closed, "The file was closed before its end");
      if (reader.hasNext()) {
        return type.cast(reader.next());
      }
      close();
      return endOfData();
    }

    @Override
    public void close() {
      closed = true;
      try {
        ((AutoCloseable) reader).close();
      } catch (Exception e) {
        throw BucketError.unchecked(e);
      }
    }
  }
}
