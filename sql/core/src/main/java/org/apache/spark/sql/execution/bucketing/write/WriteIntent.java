package org.apache.spark.sql.execution.bucketing.write;

import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.publish.FileVersion;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.publish.Destination;
import org.apache.spark.sql.execution.bucketing.storage.PublishErrors;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;

/**
 * What a write to a bucketed table is to do, as decided when it was planned.
 *
 * @param table the table as the statement knows it; none while CREATE TABLE AS SELECT writes a
 *     native one
 * @param schema the table's columns, with their declared types
 * @param layout the layout of its files; none for an append to an unbucketed partition
 * @param named the partition values that the statement gives
 * @param read the files of each partition, as the statement's own query found them
 * @param rewritten in a rewrite, the relation of its {@link RewriteIndex}
 * @param running set once {@link BucketedInsert} has begun
 */
public record WriteIntent(
    Destination destination,
    Optional<CatalogTable> table,
    StructType schema,
    Mode mode,
    Optional<BucketLayout> layout,
    Map<String, String> named,
    Optional<Map<Partition, Set<FileVersion>>> read,
    Optional<HadoopFsRelation> rewritten,
    AtomicBoolean running) {

  WriteIntent(
      Destination destination,
      Optional<CatalogTable> table,
      StructType schema,
      Mode mode,
      Optional<BucketLayout> layout,
      Map<String, String> named,
      Optional<Map<Partition, Set<FileVersion>>> read) {
    this(
        destination,
        table,
        schema,
        mode,
        layout,
        named,
        read,
        Optional.empty(),
        new AtomicBoolean());
  }

  /** What becomes of the files that are there. */
  enum Mode {
    APPEND,
    /** The directories that get rows are replaced. */
    OVERWRITE_WRITTEN,
    /** Also drops the other partitions that have the named values. */
    OVERWRITE_MATCHING,
    /** Replaces exactly the files that were read. */
    REWRITE,
    /** The table itself is exchanged for a new one. */
    REPLACE_TABLE,
    /** The same, but the new table takes over the directories that get no rows. */
    REPLACE_TABLE_AND_WRITTEN,
    /** The same, but those directories are left alone. */
    REPLACE_TABLE_AND_LEAVE;

    boolean replacesTable() {
      return this == REPLACE_TABLE
          || this == REPLACE_TABLE_AND_WRITTEN
          || this == REPLACE_TABLE_AND_LEAVE;
    }
  }

  /** The number of partition columns whose values come from the rows. */
  int dynamicColumns() {
    return destination.partitionSchema().length() - named.size();
  }

  /** In a rewrite, the partition that the catalog has for each name that is written. */
  Map<Partition, Partition> spelling() {
    return rewritten.map(files -> ((RewriteIndex) files.location()).spelling()).orElse(Map.of());
  }

  /** In a rewrite, the buckets of a partition that it leaves alone. */
  BitSet keptBuckets(Partition partition) {
    return rewritten
        .map(files -> ((RewriteIndex) files.location()).keptBuckets(partition))
        .orElseGet(BitSet::new);
  }

  /** The partition that gets the rows which were written under a name. */
  Partition stored(Partition written) {
    Map<Partition, Partition> spelling = spelling();
    if (mode == Mode.REWRITE && !spelling.containsKey(written)) {
      throw PublishErrors.unsupported(
          destination.root(), "a partition would be renamed to " + written);
    }
    return spelling.getOrDefault(written, written);
  }

  @Override
  public String toString() {
    return layout.map(BucketLayout::toString).orElse("unbucketed");
  }
}
