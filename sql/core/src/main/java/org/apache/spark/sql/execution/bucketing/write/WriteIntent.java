package org.apache.spark.sql.execution.bucketing.write;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.publish.FileVersion;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.bucketing.exec.operator.ArrangedWrite;
import org.apache.spark.sql.execution.bucketing.io.storage.PublishErrors;
import org.apache.spark.sql.execution.bucketing.table.commit.Destination;
import org.apache.spark.sql.execution.bucketing.table.rewrite.FileForm;
import org.apache.spark.sql.types.StructType;

/**
 * What a write to a bucketed table is to do, as decided when it was planned.
 *
 * @param table the table as the statement knows it; none while CREATE TABLE AS SELECT writes a
 *     native one
 * @param schema the table's columns, with their declared types
 * @param layout the layout of its files; none for an append to an unbucketed partition
 * @param staticValues the values of the statement's static partition columns
 * @param filesRead the files of each partition that it may replace, if its own query reads the
 *     table
 * @param reads the partitions that this query reads
 * @param member present in a rewrite
 * @param running set once {@link BucketedInsert} has begun
 */
public record WriteIntent(
    Destination destination,
    Optional<CatalogTable> table,
    StructType schema,
    Mode mode,
    Optional<BucketLayout> layout,
    Map<String, String> staticValues,
    Optional<Map<Partition, Set<FileVersion>>> filesRead,
    List<TableRead> reads,
    Optional<Transaction.Member> member,
    AtomicBoolean running)
    implements ArrangedWrite {

  /** For a query that does not read the table. */
  WriteIntent(
      Destination destination,
      Optional<CatalogTable> table,
      StructType schema,
      Mode mode,
      Optional<BucketLayout> layout,
      Map<String, String> staticValues) {
    this(
        destination,
        table,
        schema,
        mode,
        layout,
        staticValues,
        Optional.empty(),
        List.of(),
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
    /** Replaces exactly the files that its {@link Rewrite} names. */
    REWRITE,
    /** The table itself is exchanged for a new one. */
    REPLACE_TABLE,
    /**
     * Replaces the table. The old directories that get no rows become partitions of the new one.
     */
    REPLACE_TABLE_ADOPTING_OTHERS,
    /**
     * Replaces the table. The old directories that get no rows stay, but are not part of the new
     * one.
     */
    REPLACE_TABLE_IGNORING_OTHERS;

    boolean replacesTable() {
      return this == REPLACE_TABLE
          || this == REPLACE_TABLE_ADOPTING_OTHERS
          || this == REPLACE_TABLE_IGNORING_OTHERS;
    }
  }

  WriteIntent reading(
      Optional<Map<Partition, Set<FileVersion>>> files, List<TableRead> partitions) {
    return new WriteIntent(
        destination, table, schema, mode, layout, staticValues, files, partitions, member, running);
  }

  WriteIntent rewriting(Transaction.Member part) {
    Map<Partition, Set<FileVersion>> files =
        Map.copyOf(Maps.transformValues(part.rewrite().byPartition(), Rewrite.Replaced::versions));
    return new WriteIntent(
        destination,
        table,
        schema,
        Mode.REWRITE,
        part.rewrite().layout(),
        staticValues,
        Optional.of(files),
        reads,
        Optional.of(part),
        running);
  }

  Optional<Rewrite> rewrite() {
    return member.map(Transaction.Member::rewrite);
  }

  /** The session whose settings the file format writes by. */
  SparkSession writerSession() {
    return rewrite().map(Rewrite::writerSession).orElse(destination.session());
  }

  FileForm form() {
    return rewrite().map(Rewrite::form).orElse(FileForm.USUAL);
  }

  @Override
  public void requireRunning() {
    ReplacedWrites.requireRunning(this);
  }

  @Override
  public boolean rebuckets() {
    return rewrite().filter(rewrite -> rewrite.purpose() == Rewrite.Purpose.REBUCKET).isPresent();
  }

  /** The number of partition columns whose values come from the rows. */
  int dynamicColumns() {
    return destination.partitionSchema().length() - staticValues.size();
  }

  /**
   * Returns the catalog's name for a partition that Spark's writer has named. They can differ in a
   * rewrite.
   */
  Partition stored(Partition written) {
    Optional<Rewrite.Replaced> known = rewrite().map(rewrite -> rewrite.directories().get(written));
    if (known.isEmpty() && !rewrite().map(Rewrite::isOpenEnded).orElse(true)) {
      throw PublishErrors.unsupported(
          destination.root(), "a partition would be renamed to " + written);
    }
    return known.map(Rewrite.Replaced::partition).orElse(written);
  }

  @Override
  public String toString() {
    return layout.map(BucketLayout::toString).orElse("unbucketed");
  }
}
