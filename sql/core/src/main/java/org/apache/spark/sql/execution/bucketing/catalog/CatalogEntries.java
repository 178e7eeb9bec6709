package org.apache.spark.sql.execution.bucketing.catalog;

import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Fetches, compares and copies tables and partitions, which takes many arguments from Java. */
public final class CatalogEntries {
  /** Hive 4 stores a managed table that is not ACID as an external one with this property. */
  private static final String PURGE = "external.table.purge";

  private CatalogEntries() {}

  /** A table as the catalog has it now, with its declared types. */
  public static CatalogTable table(SessionCatalog catalog, TableIdentifier name) {
    try {
      return catalog.getTableRawMetadata(name);
    } catch (AnalysisException e) {
      throw BucketError.unchecked(e);
    }
  }

  /** Creates a table whatever its location holds. */
  public static void create(SessionCatalog catalog, CatalogTable table) {
    catalog.createTable(table, false, false);
  }

  /** Whether files that were written for one definition of a table fit another. */
  public static boolean takesFilesOf(CatalogTable table, CatalogTable writtenFor) {
    return format(table).equals(format(writtenFor))
        && columns(table.partitionSchema()).equals(columns(writtenFor.partitionSchema()))
        && Collections.indexOfSubList(columns(table.dataSchema()), columns(writtenFor.dataSchema()))
            == 0;
  }

  public static CatalogTable with(
      CatalogTable table,
      Optional<BucketSpec> bucketSpec,
      Map<String, String> properties,
      Map<String, String> ignoredProperties) {
    return copy(
        table,
        table.tableType(),
        table.storage(),
        table.schema(),
        bucketSpec,
        properties,
        ignoredProperties);
  }

  /** A declared table with the location and the columns that it is to have. */
  public static CatalogTable placed(CatalogTable table, URI location, StructType schema) {
    return copy(
        table,
        table.tableType(),
        at(table.storage(), Option.apply(location)),
        schema,
        Interop.optional(table.bucketSpec()),
        Interop.javaMap(table.properties()),
        Interop.javaMap(table.ignoredProperties()));
  }

  /** Whether dropping the table deletes its files. */
  public static boolean ownsFiles(CatalogTable table) {
    return table.tableType().equals(CatalogTableType.MANAGED())
        || TableLayouts.property(table, PURGE).filter(Boolean::parseBoolean).isPresent();
  }

  /** The table such that dropping it leaves its files. */
  public static CatalogTable external(CatalogTable table) {
    Map<String, String> properties = new HashMap<>(Interop.javaMap(table.properties()));
    properties.remove(PURGE);
    return copy(
        table,
        CatalogTableType.EXTERNAL(),
        table.storage(),
        table.schema(),
        Interop.optional(table.bucketSpec()),
        properties,
        Interop.javaMap(table.ignoredProperties()));
  }

  public static CatalogStorageFormat at(CatalogStorageFormat storage, Option<URI> location) {
    return storage.copy(
        location,
        storage.inputFormat(),
        storage.outputFormat(),
        storage.serde(),
        storage.compressed(),
        storage.properties());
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

  private static String format(CatalogTable table) {
    Option<String> format =
        DDLUtils.isDatasourceTable(table) ? table.provider() : table.storage().serde();
    return Interop.optional(format).orElse("").toLowerCase(Locale.ROOT);
  }

  private static List<String> columns(StructType schema) {
    return Stream.of(schema.fields())
        .map(field -> field.name() + " " + KeyTypes.declared(field).catalogString())
        .map(column -> column.toLowerCase(Locale.ROOT))
        .toList();
  }

  private static CatalogTable copy(
      CatalogTable table,
      CatalogTableType type,
      CatalogStorageFormat storage,
      StructType schema,
      Optional<BucketSpec> bucketSpec,
      Map<String, String> properties,
      Map<String, String> ignoredProperties) {
    return table.copy(
        table.identifier(),
        type,
        storage,
        schema,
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
}
