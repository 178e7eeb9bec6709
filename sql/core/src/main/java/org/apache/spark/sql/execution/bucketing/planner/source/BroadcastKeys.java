package org.apache.spark.sql.execution.bucketing.planner.source;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.sql.catalyst.bucketing.BucketSettings;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.bucketing.exec.scan.BucketPruning;
import org.apache.spark.sql.execution.bucketing.exec.slice.KeySearch;
import org.apache.spark.sql.execution.bucketing.io.pages.RowSelection;
import org.apache.spark.sql.execution.bucketing.table.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.table.listing.DataFile;
import org.apache.spark.sql.execution.bucketing.table.listing.Directory;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * The values that some columns of a scan must have, because a join above drops all other rows. They
 * skip buckets and pages, but only of files whose layout is proven: stock Spark would read the
 * others whole, and so find a row wherever it lies.
 */
final class BroadcastKeys {
  /** Searching the files for a key repays only if there is so much to skip for each. */
  private static final long BYTES_PER_KEY = 1 << 20;

  private final StructType schema;
  private final Map<Attribute, List<Literal>> values = new LinkedHashMap<>();

  BroadcastKeys(StructType schema) {
    this.schema = schema;
  }

  void add(Attribute column, List<Literal> keys) {
    values.merge(column, keys, (old, other) -> old.size() <= other.size() ? old : other);
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  /** The directories of one layout, without the files of the buckets that hold none of the keys. */
  List<Directory> skipBuckets(BucketLayout layout, List<Directory> directories) {
    if (isEmpty()) {
      return directories;
    }
    List<Expression> filters = new ArrayList<>();
    values.forEach((column, keys) -> filters.add(new In(column, Interop.seq(keys))));
    return new BucketPruning(filters, schema)
        .buckets(layout)
        .map(
            selected ->
                directories.stream()
                    .map(directory -> directory.selectProven(selected::get))
                    .toList())
        .orElse(directories);
  }

  /** The same directories, whose files tell their readers which pages can hold the keys. */
  List<Directory> skipPages(
      HadoopFsRelation relation, List<Directory> directories, KeySearch search) {
    List<Directory> narrowed = directories;
    for (Map.Entry<Attribute, List<Literal>> column : values.entrySet()) {
      narrowed = skipPages(relation, narrowed, column.getKey(), column.getValue(), search);
    }
    return narrowed;
  }

  private List<Directory> skipPages(
      HadoopFsRelation relation,
      List<Directory> directories,
      Attribute column,
      List<Literal> keys,
      KeySearch search) {
    Map<BucketLayout, IntFunction<List<Literal>>> byLayout = new HashMap<>();
    Map<DataFile, List<Literal>> wanted = new LinkedHashMap<>();
    for (Directory directory : directories) {
      for (BucketLayout layout :
          directory.layout().filter(own -> FileSlices.isSortedBy(own, column, schema)).stream()
              .toList()) {
        IntFunction<List<Literal>> ofBucket =
            byLayout.computeIfAbsent(layout, own -> byBucket(own, keys));
        directory.bucketFiles().stream()
            .filter(DataFile::proven)
            .forEach(file -> wanted.put(file, ofBucket.apply(file.bucket())));
      }
    }
    long bytes = wanted.keySet().stream().mapToLong(DataFile::length).sum();
    long lookups = wanted.values().stream().mapToLong(List::size).sum();
    boolean repays = bytes >= Math.max(CountChooser.SMALL_BYTES, lookups * BYTES_PER_KEY);
    if (wanted.isEmpty() || !(repays || BucketSettings.alignment(SQLConf.get()).forcesSlices())) {
      return directories;
    }
    Map<Path, RowSelection> found = search.find(relation, column, wanted);
    return directories.stream()
        .map(
            directory ->
                directory.bucketFiles().stream().noneMatch(wanted::containsKey)
                    ? directory
                    : directory.withFiles(
                        directory.bucketFiles().stream().map(file -> select(file, found)).toList()))
        .toList();
  }

  private static DataFile select(DataFile file, Map<Path, RowSelection> found) {
    RowSelection rows = found.get(file.path());
    return rows == null
        ? file
        : new DataFile(rows.attachTo(file.status()), file.name(), file.trust());
  }

  /** The values of the first sort column that each bucket can hold. */
  private IntFunction<List<Literal>> byBucket(BucketLayout layout, List<Literal> keys) {
    if (!layout.keyNames().equals(layout.sortNames().subList(0, 1))) {
      return bucket -> keys;
    }
    HashScheme scheme = LayoutColumns.scheme(layout, schema);
    Map<Object, List<Literal>> grouped =
        keys.stream()
            .collect(groupingBy(key -> scheme.bucket(List.of(key), layout.count()).eval(null)));
    return bucket -> grouped.getOrDefault(bucket, List.of());
  }
}
