package org.apache.spark.sql.execution.bucketing.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.execution.bucketing.trust.RowChecker;
import org.apache.spark.sql.execution.bucketing.trust.RowChecker.Finding;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag$;

/**
 * Reads one bucket a task: checks the files that we cannot prove, keeps a split bucket's own rows,
 * and merges the files or reads them in turn.
 */
final class BucketedScanRDD<T> extends RDD<T> {
  private static final long serialVersionUID = 1;

  private final FileScanRDD reader;
  private final RowsOrBatches<T> unit;
  private final RowLayout layout;
  private final int count;
  private final UnreadRows unread;
  private final transient List<BucketTask> tasks;

  BucketedScanRDD(
      FileScanRDD reader,
      RowsOrBatches<T> unit,
      RowLayout layout,
      List<BucketTask> tasks,
      UnreadRows unread) {
    super(reader.sparkContext(), Interop.emptySeq(), ClassTag$.MODULE$.apply(unit.type()));
    this.reader = reader;
    this.unit = unit;
    this.layout = layout;
    this.count = tasks.size();
    this.unread = unread;
    this.tasks = tasks;
  }

  @Override
  public Partition[] getPartitions() {
    return tasks.toArray(Partition[]::new);
  }

  @Override
  public Seq<String> getPreferredLocations(Partition split) {
    return Interop.seq(((BucketTask) split).hosts());
  }

  @Override
  public scala.collection.Iterator<T> compute(Partition split, TaskContext context) {
    BucketTask task = (BucketTask) split;
    Supplier<RowChecker> checker = Suppliers.memoize(() -> new RowChecker(layout));
    Iterator<Iterator<T>> files =
        Iterators.transform(task.inputs().iterator(), in -> open(in, task, checker, context));
    Iterator<T> all =
        layout.order().isEmpty() || task.inputs().size() <= 1
            ? Iterators.concat(files)
            : unit.merge(Lists.newArrayList(Iterators.transform(files, unit::detach)), layout);
    if (!task.inputs().stream().allMatch(BucketTask.Input::proven)) {
      unread.add(all);
    }
    return CollectionConverters.asScala(all);
  }

  private Iterator<T> open(
      BucketTask.Input input, BucketTask task, Supplier<RowChecker> checker, TaskContext context) {
    FilePartition file = new FilePartition(task.index(), new PartitionedFile[] {input.file()});
    // A file scan's iterator holds batches under the name of rows when it is asked for batches.
    Iterator<?> untyped = CollectionConverters.asJava(reader.compute(file, context));
    Iterator<T> items =
        Iterators.transform(untyped, item -> requireNonNull(unit.type().cast(item)));
    Optional<Predicate<InternalRow>> keep = Optional.empty();
    if (!input.proven()) {
      keep = Optional.of(check(input, checker.get()));
    }
    if (count > input.label().count()) {
      ToIntFunction<InternalRow> bucketOf = checker.get().bucketOf(count);
      Predicate<InternalRow> own = row -> bucketOf.applyAsInt(row) == task.index();
      keep = Optional.of(keep.map(checked -> checked.and(own)).orElse(own));
    }
    return keep.map(test -> unit.filter(items, test, layout)).orElse(items);
  }

  /** The order of such a file is claimed only where a filter above drops NULLs, so they go here. */
  private static Predicate<InternalRow> check(BucketTask.Input input, RowChecker checker) {
    Function<InternalRow, Finding> check = checker.forFile(input.bucket(), input.label().count());
    return row -> {
      Finding finding = check.apply(row);
      if (finding.isFault()) {
        throw BucketError.BUCKET_FILE_MISLABELLED.failure(
            Map.of(
                "file", input.file().toPath().toString(),
                "layout", input.label().toString(),
                "fault", finding.describe()));
      }
      return finding == Finding.FINE;
    };
  }
}
