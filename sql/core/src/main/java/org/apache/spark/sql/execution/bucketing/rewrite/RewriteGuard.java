package org.apache.spark.sql.execution.bucketing.rewrite;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.PartitionedFileUtil;
import org.apache.spark.sql.execution.bucketing.catalog.PartitionNames;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.shim.CatalogShim;
import org.apache.spark.sql.execution.bucketing.shim.Jobs;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/**
 * Refuses a rewrite that would lose something. Spark reads a file through the table's columns and
 * options, but the file may hold more, which other tables over it and other engines can read.
 */
public final class RewriteGuard {
  private static final int FILES_PER_TASK = 64;

  private RewriteGuard() {}

  /** Why no table of this kind is rewritten, whatever its files hold. */
  public static Optional<String> findLossByKind(CatalogTable table, HadoopFsRelation relation)
      throws IOException {
    return TableKind.findLoss(table, relation);
  }

  /** Reads the directories' files, and changes nothing. */
  public static void requireLossless(
      CatalogTable table,
      List<CatalogTablePartition> partitions,
      HadoopFsRelation relation,
      List<Directory> directories)
      throws IOException {
    if (directories.isEmpty()) {
      return;
    }
    Optional<String> loss = TableKind.findLoss(table, relation);
    Map<String, CatalogTablePartition> byName = new HashMap<>();
    partitions.forEach(
        each -> byName.put(PartitionNames.of(each, table.partitionSchema()).name(), each));
    Map<CatalogStorageFormat, List<FileStatusWithMetadata>> files = new LinkedHashMap<>();
    for (Directory directory : directories) {
      Optional<CatalogTablePartition> partition = Optional.ofNullable(byName.get(directory.name()));

      CatalogStorageFormat storage =
          partition.map(CatalogTablePartition::storage).orElse(table.storage());
      files
          .computeIfAbsent(CatalogShim.withoutLocation(storage), any -> new ArrayList<>())
          .addAll(directory.files());
    }
    for (Map.Entry<CatalogStorageFormat, List<FileStatusWithMetadata>> group : files.entrySet()) {
      for (FileInspector inspector : FileInspector.of(table, group.getKey(), relation)) {
        loss = loss.or(() -> inspect(inspector, group.getValue(), relation));
      }
    }
    if (loss.isPresent()) {
      throw BucketError.BUCKET_REWRITE_WOULD_LOSE_DATA.refusal(
          Map.of("table", TableLayouts.name(table), "loss", loss.get()));
    }
  }

  private static Optional<String> inspect(
      FileInspector inspector, List<FileStatusWithMetadata> files, HadoopFsRelation relation) {
    List<PartitionedFile> whole =
        files.stream()
            .filter(file -> file.getLen() > 0 && inspector.appliesTo(file.getPath().getName()))
            .map(
                file ->
                    PartitionedFileUtil.getPartitionedFile(
                        file, file.getPath(), InternalRow.empty(), 0, file.getLen()))
            .toList();
    if (whole.isEmpty()) {
      return Optional.empty();
    }
    SparkContext context = relation.sparkSession().sparkContext();
    int tasks =
        Math.max(
            Math.min(whole.size(), context.defaultParallelism()), whole.size() / FILES_PER_TASK);
    return Jobs.run(context, whole, tasks, some -> firstLoss(inspector, some)).stream().findFirst();
  }

  private static Iterator<String> firstLoss(
      FileInspector inspector, Iterator<PartitionedFile> files) throws IOException {
    while (files.hasNext()) {
      PartitionedFile file = files.next();
      Optional<String> loss = inspector.findLoss(file);
      if (loss.isPresent()) {
        return List.of(file.toPath() + " " + loss.get()).iterator();
      }
    }
    return Collections.emptyIterator();
  }
}
