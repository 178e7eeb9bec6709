package org.apache.spark.sql.execution.bucketing.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Sorts rows that are already sorted by the first columns, one run of equal prefix at a time. A
 * short run is sorted in place; a long one goes to Spark's external sorter, which spills.
 */
final class RunSorter extends AbstractIterator<InternalRow> {
  private static final long SHORT_RUN_BYTES = 256 << 10;
  private static final int INSERTION_SORT_ROWS = 16;

  private final scala.collection.Iterator<InternalRow> input;
  private final BaseOrdering prefix;
  private final BaseOrdering suffix;
  private final Supplier<UnsafeExternalRowSorter> sorters;
  private final SQLMetric spillSize;
  private final RowArena run;
  private final UnsafeRow other;
  private @Nullable UnsafeRow ahead;
  private int[] order = new int[INSERTION_SORT_ROWS];
  private int position;
  private scala.collection.@Nullable Iterator<InternalRow> longRun;

  RunSorter(PartialSortExec sort, scala.collection.Iterator<InternalRow> input) {
    List<SortOrder> all = Interop.list(sort.sortOrder());
    Seq<SortOrder> rest = Interop.seq(all.subList(sort.sorted(), all.size()));
    this.input = input;
    this.prefix = RowOrdering.create(Interop.seq(all.subList(0, sort.sorted())), sort.output());
    this.suffix = RowOrdering.create(rest, sort.output());
    this.sorters = () -> new SortExec(rest, false, sort.child(), 0).createSorter();
    this.spillSize = sort.longMetric("spillSize");
    this.run = new RowArena(sort.output().size());
    this.other = new UnsafeRow(sort.output().size());
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    if (position < run.size()) {
      return run.get(order[position++]);
    } else if (longRun != null && longRun.hasNext()) {
      return longRun.next();
    }
    longRun = null;
    position = 0;
    run.clear();
    UnsafeRow first = ahead != null ? ahead : read();
    if (first == null) {
      return endOfData();
    }
    run.add(first);
    for (ahead = read(); continuesRun(ahead); ahead = read()) {
      if (run.bytes() > SHORT_RUN_BYTES) {
        return sortLongRun();
      }
      run.add(requireNonNull(ahead));
    }
    sortShortRun();
    return run.get(order[position++]);
  }

  private @Nullable UnsafeRow read() {
    return input.hasNext() ? (UnsafeRow) input.next() : null;
  }

  private boolean continuesRun(@Nullable UnsafeRow row) {
    return row != null && prefix.compare(run.get(0), row) == 0;
  }

  private void sortShortRun() {
    if (run.size() > INSERTION_SORT_ROWS) {
      order =
          IntStream.range(0, run.size()).boxed().sorted(this::compare).mapToInt(i -> i).toArray();
      return;
    }
    for (int row = 0; row < run.size(); row++) {
      int slot = row;
      for (; slot > 0 && compare(order[slot - 1], row) > 0; slot--) {
        order[slot] = order[slot - 1];
      }
      order[slot] = row;
    }
  }

  private int compare(int a, int b) {
    return suffix.compare(run.get(a), run.point(other, b));
  }

  private InternalRow sortLongRun() {
    TaskMetrics metrics = TaskContext.get().taskMetrics();
    long spilledBefore = metrics.memoryBytesSpilled();
    UnsafeExternalRowSorter sorter = sorters.get();
    try {
      for (int row = 0; row < run.size(); row++) {
        sorter.insertRow(run.get(row));
      }
      for (; continuesRun(ahead); ahead = read()) {
        sorter.insertRow(ahead);
      }
      longRun = sorter.sort();
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    }
    spillSize.add(metrics.memoryBytesSpilled() - spilledBefore);
    run.clear();
    return longRun.next();
  }
}
