package org.apache.spark.sql.execution.bucketing.exec.sort;

import com.google.common.collect.AbstractIterator;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.bucketing.exec.scan.Stopwatch;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/** Sorts rows that are already sorted by the first columns, one run of equal prefix at a time. */
final class RunSorter extends AbstractIterator<InternalRow> {
  private final Iterator<InternalRow> input;
  private final SortedRun run;
  private @Nullable UnsafeRow ahead;

  RunSorter(
      PartialSortExec sort, Iterator<InternalRow> input, SQLMetric sortTime, SQLMetric spillSize) {
    this.input = input;
    this.run = new SortedRun(sort, new Stopwatch(sortTime), spillSize);
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    if (run.hasNext()) {
      return run.next();
    }
    UnsafeRow first = ahead != null ? ahead : read();
    if (first == null) {
      return endOfData();
    }
    run.start(first);
    for (ahead = read(); ahead != null && run.isContinuedBy(ahead); ahead = read()) {
      run.add(ahead);
    }
    run.sort();
    return run.next();
  }

  private @Nullable UnsafeRow read() {
    return input.hasNext() ? (UnsafeRow) input.next() : null;
  }
}
