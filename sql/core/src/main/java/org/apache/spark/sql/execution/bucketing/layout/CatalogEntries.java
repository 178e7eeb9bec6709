package org.apache.spark.sql.execution.bucketing.layout;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;

/** Fetches and copies tables and partitions, which takes many arguments from Java. */
public final class CatalogEntries {
  private CatalogEntries() {}

  /** A table as the catalog has it now, with its declared types. */
  public static CatalogTable table(SessionCatalog catalog, TableIdentifier name) {
    try {
      return catalog.getTableRawMetadata(name);
    } catch (AnalysisException e) {
      throw BucketError.unchecked(e);
    }
  }

  public static CatalogTable with(
      CatalogTable table,
      Optional<BucketSpec> bucketSpec,
      Map<String, String> properties,
      Map<String, String> ignoredProperties) {
    return table.copy(
        table.identifier(),
        table.tableType(),
        table.storage(),
        table.schema(),
        table.provider(),
        table.partitionColumnNames(),
        Interop.option(bucketSpec),
        table.owner(),
        table.createTime(),
        table.lastAccessTime(),
        table.createVersion(),
        Interop.scalaMap(properties),
        table.stats(),
        table.viewText(),
        table.comment(),
        table.collation(),
        table.unsupportedFeatures(),
        table.tracksPartitionsInCatalog(),
        table.schemaPreservesCase(),
        Interop.scalaMap(ignoredProperties),
        table.viewOriginalText());
  }

  public static CatalogTable withProperty(CatalogTable table, String key, String value) {
    return with(
        table,
        Interop.optional(table.bucketSpec()),
        Interop.javaMap(Interop.updated(table.properties(), key, value)),
        Interop.javaMap(table.ignoredProperties()));
  }

  public static CatalogTablePartition withParameters(
      CatalogTablePartition partition, Map<String, String> parameters) {
    return partition.copy(
        partition.spec(),
        partition.storage(),
        Interop.scalaMap(parameters),
        partition.createTime(),
        partition.lastAccessTime(),
        partition.stats());
  }
}
