package org.apache.spark.sql.execution.bucketing.stock.overwrite;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.spark.CatalogShim;
import org.apache.spark.sql.execution.bucketing.table.commit.Destination;
import org.apache.spark.sql.execution.bucketing.table.commit.DroppedTable;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import scala.Function1;

/**
 * An unbucketed table that {@code saveAsTable} overwrites with an unbucketed native one. Stock
 * Spark drops it before it runs the query. It stays until the new files are committed instead, and
 * {@link OldFiles} drops it right before it deletes the old ones.
 */
public final class ReplacedTable {
  /** The option by which an insert names the overwrite that it is a part of. */
  private static final String OVERWRITE_ID = "brigade.overwrite.id";

  /** The running overwrites, by that id. Stock's insert can be given nothing but options. */
  private static final Map<String, ReplacedTable> WRITING = new ConcurrentHashMap<>();

  private final Destination destination;
  private final CatalogTable old;
  private boolean dropped;

  private ReplacedTable(Destination destination, CatalogTable old) {
    this.destination = destination;
    this.old = old;
  }

  /**
   * Writes the files of a new table. The old one is gone once this returns.
   *
   * @param write runs stock's insert for the given table
   */
  public static <T> T write(
      Destination destination, CatalogTable table, Function1<CatalogTable, T> write)
      throws IOException {
    ReplacedTable replaced = new ReplacedTable(destination, destination.table().orElseThrow());
    String id = UUID.randomUUID().toString();
    WRITING.put(id, replaced);
    try {
      // Dropping the table would have deleted the partitions that a dynamic overwrite leaves.
      boolean clears = replaced.ownedItsFiles() && table.partitionColumnNames().nonEmpty();
      T written =
          write.apply(
              CatalogShim.withOption(
                  clears ? withStaticOverwrite(table) : table, OVERWRITE_ID, id));
      replaced.drop();
      return written;
    } finally {
      WRITING.remove(id);
    }
  }

  /** The table that the insert with these settings replaces. Empty for any other insert. */
  static Optional<ReplacedTable> of(Configuration insert) {
    return Optional.ofNullable(insert.get(OVERWRITE_ID)).map(WRITING::get);
  }

  private static CatalogTable withStaticOverwrite(CatalogTable table) {
    return CatalogShim.withOption(table, DataSourceUtils.PARTITION_OVERWRITE_MODE(), "static");
  }

  boolean ownedItsFiles() {
    try {
      return destination.location().isOwnedBy(old);
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    }
  }

  /** Drops the old table. Returns false if an earlier call has done so. */
  synchronized boolean drop() {
    if (dropped) {
      return false;
    }
    DroppedTable.drop(destination, old);
    dropped = true;
    return true;
  }
}
