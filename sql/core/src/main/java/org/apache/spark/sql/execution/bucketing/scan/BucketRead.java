package org.apache.spark.sql.execution.bucketing.scan;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.brigade.Alignment;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.execution.bucketing.listing.DataFile;
import org.apache.spark.sql.execution.bucketing.listing.Directory;

/**
 * How a {@link BucketedScanExec} reads its directories.
 *
 * @param layout the keys, and the order that the scan keeps by merging
 * @param aligned the directories that are read bucket by bucket
 * @param stray the directories whose rows are shuffled into the buckets
 */
public record BucketRead(
    RowLayout layout, int count, List<Directory> aligned, List<Directory> stray) {

  /** A reader holds one row group of the columns that it reads, and these are seldom larger. */
  private static final long ROW_GROUP_BYTES = 128L << 20;

  private static final long READER_BYTES = 512L << 10;
  private static final long COLUMN_BYTES = 256L << 10;

  public BucketRead withOrderPrefix(int length) {
    return new BucketRead(layout.withOrderPrefix(length), count, aligned, stray);
  }

  /** Whether the order comes at no cost: nothing has to be merged, sorted or checked for it. */
  public boolean isOrderFree() {
    return stray.isEmpty() && isProven() && mostPerTask(file -> 1) <= 1;
  }

  public boolean isProven() {
    return aligned.stream().allMatch(Directory::isProven);
  }

  /** Whether tasks pass on the readers' batches as they are. */
  public boolean isVerbatim() {
    return isProven()
        && (layout.order().isEmpty() || isOrderFree())
        && aligned.stream().noneMatch(directory -> alignment(directory).splits());
  }

  /**
   * The memory that the open readers of the largest task hold while they are merged.
   *
   * @param share the part of each file that the columns read take up
   */
  public long mergeBytes(double share) {
    if (mostPerTask(file -> 1) <= 1) {
      return 0;
    }
    long buffers = READER_BYTES + COLUMN_BYTES * layout.schema().length();
    return mostPerTask(file -> buffers + (long) (Math.min(file.length(), ROW_GROUP_BYTES) * share));
  }

  Alignment alignment(Directory directory) {
    return new Alignment(directory.layout().orElseThrow().count(), count);
  }

  Map<String, String> describe(List<Attribute> output) {
    Map<String, String> notes = new HashMap<>();
    List<String> keys = layout.keys().stream().map(key -> output.get(key).name()).toList();
    notes.put("Buckets", layout.scheme() + "(" + String.join(", ", keys) + ") into " + count);
    notes.put(
        "Alignment",
        aligned.stream().map(d -> alignment(d).toString()).distinct().collect(joining(", ")));
    if (!layout.order().isEmpty()) {
      long fanIn = mostPerTask(file -> 1);
      String order =
          layout.order().stream()
              .map(sorted -> output.get(sorted.ordinal()).name() + " " + sorted.direction())
              .collect(joining(", "));
      notes.put("Order", fanIn > 1 ? order + ", merged from up to " + fanIn + " files" : order);
    } else {
      aligned.stream()
          .flatMap(directory -> directory.describeDoubt().stream())
          .findFirst()
          .ifPresent(doubt -> notes.put("OrderUnused", doubt));
    }
    if (!stray.isEmpty()) {
      Directory first = stray.get(0);
      String why =
          first.describeDoubt().orElseGet(() -> first.name() + ": " + first.label().orElseThrow());
      notes.put("ShuffledPartitions", stray.size() + " (" + why + ")");
    }
    return notes;
  }

  private long mostPerTask(ToLongFunction<DataFile> weight) {
    long[] tasks = new long[count];
    for (Directory directory : aligned) {
      Alignment alignment = alignment(directory);
      for (DataFile file : directory.bucketFiles()) {
        for (int read = 0; read < alignment.readsPerBucket(); read++) {
          tasks[alignment.reader(file.bucket(), read)] += weight.applyAsLong(file);
        }
      }
    }
    return Arrays.stream(tasks).max().orElseThrow();
  }

  @Override
  public String toString() {
    return layout.scheme() + " into " + count;
  }
}
