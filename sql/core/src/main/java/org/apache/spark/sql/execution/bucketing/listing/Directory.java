package org.apache.spark.sql.execution.bucketing.listing;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * A partition, or an unpartitioned table, with its files and what we believe of them so far.
 *
 * @param name the partition as in {@code d=1/h=2}, or empty for a table
 * @param layout the label, less whatever has been refuted
 * @param bucketFiles the files of {@code listed} that may have rows, if there is a layout
 * @param doubt why the planner cannot use the label, or not all of it
 */
public record Directory(
    String name,
    PartitionDirectory listed,
    Optional<BucketLayout> label,
    Optional<BucketLayout> layout,
    List<DataFile> bucketFiles,
    Optional<String> doubt) {

  public static Directory unbucketed(
      String name, PartitionDirectory listed, Optional<BucketLayout> label, String reason) {
    return new Directory(name, listed, label, Optional.empty(), List.of(), Optional.of(reason));
  }

  public Directory unbucketed(String reason) {
    return unbucketed(name, listed, label, reason);
  }

  public Directory unsorted(String reason) {
    Optional<BucketLayout> unsorted =
        layout.map(old -> new BucketLayout(old.hash(), old.keys(), old.count(), List.of()));
    return new Directory(name, listed, label, unsorted, bucketFiles, Optional.of(reason));
  }

  /** Keeps only the files of some buckets. */
  public Directory select(IntPredicate buckets) {
    List<DataFile> kept = bucketFiles.stream().filter(f -> buckets.test(f.bucket())).toList();
    Seq<FileStatusWithMetadata> statuses = Interop.seq(Lists.transform(kept, DataFile::status));
    return new Directory(
        name, new PartitionDirectory(listed.values(), statuses), label, layout, kept, doubt);
  }

  /** Drops a layout under which equal keys may lie in different buckets. */
  public Directory withUsableLayout(StructType schema) {
    if (layout.isEmpty()) {
      return this;
    }
    BucketHash hash = layout.get().hash();
    for (DataType type : LayoutColumns.keyTypes(layout.get(), schema)) {
      if (!KeyTypes.keepsEqualKeysTogether(hash, type)
          || (KeyTypes.isScatteredByHive(hash, type) && !isProven())) {
        return unbucketed("equal keys of type " + type.sql() + " may lie in different buckets");
      }
    }
    return this;
  }

  public List<FileStatusWithMetadata> files() {
    return Interop.list(listed.files());
  }

  public long bytes() {
    return files().stream().mapToLong(FileStatusWithMetadata::getLen).sum();
  }

  public boolean isNested() {
    return doubt.equals(Optional.of(TableDirectories.NESTED));
  }

  /** The bytes in each bucket, over directories that are all in this layout. */
  public static long[] bucketBytes(BucketLayout layout, List<Directory> directories) {
    long[] bytes = new long[layout.count()];
    for (Directory directory : directories) {
      directory.bucketFiles.forEach(file -> bytes[file.bucket()] += file.length());
    }
    return bytes;
  }

  public boolean isProven() {
    return bucketFiles.stream().allMatch(DataFile::proven);
  }

  /** Whether another file could have taken the place of one of these under the same name. */
  boolean mayReuseNames() {
    return bucketFiles.stream()
        .anyMatch(file -> !file.proven() && !BucketFileName.isUnique(file.path().getName()));
  }

  /** The reason for doubt, headed by the partition's name. */
  public Optional<String> describeDoubt() {
    return doubt.map(reason -> name.isEmpty() ? reason : name + ": " + reason);
  }
}
