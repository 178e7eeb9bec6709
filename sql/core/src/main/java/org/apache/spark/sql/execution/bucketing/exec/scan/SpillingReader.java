package org.apache.spark.sql.execution.bucketing.exec.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.apache.spark.sql.execution.bucketing.exec.memory.SpillFile;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file that stays open beside others, for as long as {@link ReaderMemory} has room for its
 * reader. Only the rows show how large a reader is, so each batch is measured. If one is refused,
 * the rest of the file is copied to local disk, the reader is closed, and the rows come back from
 * there in small batches. Their order stays as it is. If rows are so long that even those batches
 * find no room, {@link BoundedMerge} takes over.
 */
final class SpillingReader<T> extends AbstractIterator<T> implements FileItems<T> {
  /** Taken beyond the need, so that rows which grow slowly ask for more only now and then. */
  private static final double HEADROOM = 1.1;

  private final FileItems<T> file;
  private final long fileBytes;
  private final Terms<T> terms;
  private final ReaderMemory memory;
  private @Nullable Open<T> open;
  private @Nullable SpillFile spill;
  private long reserved;
  private long reservedForSpill;
  private boolean isWaiting = true;

  /** What the files of one scan have in common. */
  record Terms<T>(RowsOrBatches<T> unit, StructType schema, ReaderSize size, ReaderLimits limits)
      implements Serializable {}

  /** Where the items come from, and what measures them unless they have been spilled. */
  private record Open<T>(Iterator<T> items, Optional<ToDoubleFunction<T>> meanRowBytes) {}

  SpillingReader(FileItems<T> file, long fileBytes, Terms<T> terms, ReaderMemory memory) {
    this.memory = memory;
    this.file = file;
    this.fileBytes = fileBytes;
    this.terms = terms;
    this.open = new Open<>(terms.unit.detach(file, terms.schema), Optional.of(terms.unit.meter()));
    memory.startWaiting();
  }

  @Override
  protected @Nullable T computeNext() {
    stopWaiting();
    if (!requireNonNull(open, "The file was closed before its end").items.hasNext()) {
      close();
      return endOfData();
    }
    T item = open.items.next();
    if (open.meanRowBytes.isEmpty() || hasRoom(item, open.meanRowBytes.get().applyAsDouble(item))) {
      return item;
    }
    spill = new SpillFile(terms.schema.length());
    terms.unit.forEachRow(
        Iterators.concat(List.of(item).iterator(), open.items), terms.schema, spill::add);
    releaseMemory();
    reservedForSpill = ReaderSize.ofSpill(spill);
    memory.addSpilled(reservedForSpill, terms.limits);
    open = new Open<>(terms.unit.restore(spill.read(), terms.schema), Optional.empty());
    return computeNext();
  }

  private boolean hasRoom(T item, double meanRowBytes) {
    long needed = terms.size.withRows(fileBytes, meanRowBytes, terms.unit.rowsInReader(item));
    if (needed <= reserved) {
      return true;
    }
    long wanted = reserved == 0 ? needed : (long) (needed * HEADROOM);
    boolean granted = memory.grow(reserved, wanted, terms.limits);
    reserved = granted ? wanted : reserved;
    return granted;
  }

  @Override
  public void close() {
    stopWaiting();
    open = null;
    file.close();
    releaseMemory();
    if (spill != null) {
      spill.clear();
      spill = null;
      memory.releaseSpilled(reservedForSpill);
    }
  }

  private void releaseMemory() {
    if (reserved > 0) {
      memory.release(reserved);
      reserved = 0;
    }
  }

  private void stopWaiting() {
    if (isWaiting) {
      isWaiting = false;
      memory.stopWaiting();
    }
  }
}
