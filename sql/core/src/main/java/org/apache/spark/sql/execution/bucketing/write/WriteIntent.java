package org.apache.spark.sql.execution.bucketing.write;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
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
 */
public record WriteIntent(
    Destination destination,
    Optional<CatalogTable> table,
    StructType schema,
    Mode mode,
    Optional<BucketLayout> layout,
    Map<String, String> named,
    Optional<Map<String, Set<FileVersion>>> read) {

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
    REPLACE_TABLE_AND_WRITTEN;

    boolean replacesTable() {
      return this == REPLACE_TABLE || this == REPLACE_TABLE_AND_WRITTEN;
    }
  }

  /** The number of partition columns whose values come from the rows. */
  int dynamicColumns() {
    return destination.partitionSchema().length() - named.size();
  }

  @Override
  public String toString() {
    return layout.map(BucketLayout::toString).orElse("unbucketed");
  }
}
