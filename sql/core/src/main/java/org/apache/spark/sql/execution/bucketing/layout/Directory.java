package org.apache.spark.sql.execution.bucketing.layout;

import com.google.common.collect.Lists;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.BucketLayout.Column;
import org.apache.spark.brigade.BucketLayout.SortColumn;
import org.apache.spark.brigade.WriteId;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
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

  /** Judges a label by the table's columns and the files' names. */
  public static Directory of(
      String name,
      PartitionDirectory listed,
      Supplier<Optional<BucketLayout>> claim,
      FileFormat format,
      StructType schema) {
    Optional<BucketLayout> label;
    try {
      label = claim.get();
    } catch (Exception e) {
      return unbucketed(name, listed, Optional.empty(), String.valueOf(e.getMessage()));
    }
    if (label.isEmpty()) {
      return unbucketed(name, listed, label, "it is not bucketed");
    }
    for (Column key : label.get().keys()) {
      if (!LayoutColumns.has(schema, key)) {
        String reason = "its key " + key.name() + " " + key.type() + " is no longer in the table";
        return unbucketed(name, listed, label, reason);
      }
    }
    return byNames(name, listed, label.get(), format, schema);
  }

  private static Directory byNames(
      String name,
      PartitionDirectory listed,
      BucketLayout label,
      FileFormat format,
      StructType schema) {
    List<SortColumn> order =
        label.order().stream().takeWhile(sort -> LayoutColumns.has(schema, sort.column())).toList();
    BucketLayout layout = new BucketLayout(label.hash(), label.keys(), label.count(), order);
    boolean lossless = keepsValues(format, layout, schema);
    String proof = WriteId.proof(label, ZoneId.systemDefault());
    List<DataFile> files = new ArrayList<>();
    for (FileStatusWithMetadata file : Interop.list(listed.files())) {
      String fileName = file.getPath().getName();
      Optional<BucketFileName> parsed = BucketFileName.parse(fileName, label);
      if (parsed.isEmpty()) {
        String reason = "the name " + fileName + " does not fit " + label;
        return unbucketed(name, listed, Optional.of(label), reason);
      }
      boolean proven = lossless && parsed.get().write().startsWith(proof);
      if (!BucketFileName.isPlaceholder(fileName)) {
        files.add(new DataFile(file, parsed.get(), proven));
      }
    }
    return new Directory(
        name, listed, Optional.of(label), Optional.of(layout), files, Optional.empty());
  }

  /** Whether the layout's columns are read back as they were written, whatever the options. */
  private static boolean keepsValues(FileFormat format, BucketLayout layout, StructType schema) {
    if (format instanceof JsonFileFormat) {
      return Stream.concat(layout.keyNames().stream(), layout.sortNames().stream())
          .map(name -> LayoutColumns.field(schema, name).orElseThrow().dataType())
          .allMatch(type -> type instanceof IntegralType);
    }
    return format instanceof ParquetFileFormat || format instanceof OrcFileFormat;
  }

  private static Directory unbucketed(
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

  /** The reason for doubt, headed by the partition's name. */
  public Optional<String> describeDoubt() {
    return doubt.map(reason -> name.isEmpty() ? reason : name + ": " + reason);
  }
}
