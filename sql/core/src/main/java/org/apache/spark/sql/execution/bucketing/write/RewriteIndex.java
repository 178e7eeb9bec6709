package org.apache.spark.sql.execution.bucketing.write;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.brigade.publish.FileVersion;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.listing.DirectoryIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/** The input of a write that takes the place of the very files that it reads. */
public final class RewriteIndex extends DirectoryIndex {
  private final Map<Partition, Set<FileVersion>> replaced;
  private final Map<Partition, Partition> spelling;
  private final CatalogTable table;
  private final Map<Partition, BitSet> keptBuckets;

  /**
   * Creates the input of one batch.
   *
   * @param replaced the files of each partition, with the empty ones that no scan reads
   * @param spelling the partition for each name that a write will make of its values
   * @param keptBuckets for each partition, the buckets whose files stay as they are
   */
  public RewriteIndex(
      CatalogTable table,
      HadoopFsRelation relation,
      List<Directory> directories,
      Map<Partition, Set<FileVersion>> replaced,
      Map<Partition, Partition> spelling,
      Map<Partition, BitSet> keptBuckets) {
    super(relation.location().rootPaths(), relation.partitionSchema(), directories);
    this.replaced = replaced;
    this.spelling = spelling;
    this.table = table;
    this.keptBuckets = keptBuckets;
  }

  public CatalogTable table() {
    return table;
  }

  BitSet keptBuckets(Partition partition) {
    return keptBuckets.getOrDefault(partition, new BitSet());
  }

  Map<Partition, Set<FileVersion>> replaced() {
    return replaced;
  }

  Map<Partition, Partition> spelling() {
    return spelling;
  }
}
