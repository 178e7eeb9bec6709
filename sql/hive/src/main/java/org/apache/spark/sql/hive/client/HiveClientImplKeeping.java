package org.apache.spark.sql.hive.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.spark.sql.catalyst.bucketing.BucketedTables;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.table.catalog.TableLayouts;
import org.apache.spark.sql.hive.HiveExternalCatalog;
import org.jspecify.annotations.Nullable;
import scala.Function0;
import scala.Option;

/**
 * Keeps in the metastore what Spark's catalog entries have no room for, when one of a bucketed
 * table is altered. Spark builds the whole descriptor anew, and would drop that.
 *
 * <p>As for {@link HiveClientImplLayouts}, the name matters to the isolated client loader.
 */
final class HiveClientImplKeeping {
  private HiveClientImplKeeping() {}

  /** {@code stored} fetches the table as it is before the change. */
  static void keep(
      Table altered,
      CatalogTable source,
      Function0<Option<org.apache.hadoop.hive.ql.metadata.Table>> stored) {
    if (BucketedTables.isBucketed(source)
        || source.ignoredProperties().contains(TableLayouts.REPLACE_DESCRIPTOR)) {
      Interop.optional(stored.apply())
          .ifPresent(
              old -> {
                keep(altered.getSd(), old.getSd());
                keepTimestamps(altered.getSd().getCols());
                keepTimestamps(altered.getPartitionKeys());
                altered.setRetention(old.getRetention());
              });
    }
  }

  /**
   * A session that prefers TIMESTAMP_NTZ has taken Hive's timestamps for that, which Hive refuses.
   */
  private static void keepTimestamps(List<FieldSchema> columns) {
    columns.forEach(
        column ->
            column.setType(column.getType().replaceAll("\\btimestamp_ntz\\b(?!:)", "timestamp")));
  }

  /** Returns its argument, changed. */
  static List<org.apache.hadoop.hive.ql.metadata.Partition> keep(
      Hive client,
      org.apache.hadoop.hive.ql.metadata.Table table,
      List<org.apache.hadoop.hive.ql.metadata.Partition> altered)
      throws HiveException {
    Map<List<String>, Partition> labelled = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (org.apache.hadoop.hive.ql.metadata.Partition partition : altered) {
      if (partition.getParameters().containsKey(TableLayouts.LABEL)) {
        labelled.put(partition.getValues(), partition.getTPartition());
        names.add(partition.getName());
      }
    }
    if (!names.isEmpty()) {
      for (org.apache.hadoop.hive.ql.metadata.Partition old :
          client.getPartitionsByNames(table, names)) {
        Optional.ofNullable(labelled.get(old.getValues()))
            .ifPresent(partition -> keep(partition, old.getTPartition()));
      }
    }
    return altered;
  }

  private static void keep(Partition altered, Partition old) {
    StorageDescriptor descriptor = altered.getSd();
    keep(descriptor, old.getSd());
    if (altered.getParameters().remove(TableLayouts.REPLACE_COLUMNS) == null
        && old.getSd().getColsSize() > 0
        && hasSameKeys(descriptor, old.getSd())) {
      descriptor.setCols(old.getSd().getCols());
    }
    // Spark reads Hive's size as a statistic, and would store it as one of its own.
    Map<String, String> parameters = altered.getParameters();
    String size = HiveExternalCatalog.STATISTICS_TOTAL_SIZE();
    Map<String, String> before = old.isSetParameters() ? old.getParameters() : Map.of();
    if (!before.containsKey(size)
        && Objects.equals(parameters.get(size), before.get("totalSize"))
        && Objects.equals(
            parameters.get(HiveExternalCatalog.STATISTICS_NUM_ROWS()),
            positive(before.get("numRows")))) {
      parameters.keySet().removeAll(Set.of(size, HiveExternalCatalog.STATISTICS_NUM_ROWS()));
    }
  }

  private static @Nullable String positive(@Nullable String count) {
    return NumberUtils.toLong(count) > 0 ? count : null;
  }

  /** The descriptor's columns say with which types the keys were hashed. */
  private static boolean hasSameKeys(StorageDescriptor altered, StorageDescriptor old) {
    List<String> keys = altered.isSetBucketCols() ? altered.getBucketCols() : List.of();
    return altered.getCols() == null
        || altered.getCols().stream()
            .filter(column -> keys.contains(column.getName().toLowerCase(Locale.ROOT)))
            .allMatch(
                key ->
                    old.getCols().stream()
                        .anyMatch(
                            column ->
                                column.getName().equalsIgnoreCase(key.getName())
                                    && column.getType().equalsIgnoreCase(key.getType())));
  }

  private static void keep(StorageDescriptor altered, StorageDescriptor old) {
    altered.setSkewedInfo(old.getSkewedInfo());
    altered.setStoredAsSubDirectories(old.isStoredAsSubDirectories());
    altered.setParameters(old.getParameters());
    altered.setCompressed(old.isCompressed());
  }
}
