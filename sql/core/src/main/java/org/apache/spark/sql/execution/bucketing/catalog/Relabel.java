package org.apache.spark.sql.execution.bucketing.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.LayoutLabel;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/** Gives copies of catalog entries with other layouts; the inverse of {@link TableLayouts}. */
public final class Relabel {
  private Relabel() {}

  /** All directories have this layout, or there are none: other engines may rely on it. */
  public static CatalogTable publish(CatalogTable table, Optional<BucketLayout> layout) {
    return withDescriptor(table, layout, ownPropertiesRemoved(table));
  }

  /**
   * Directories may differ: other engines see an unbucketed table.
   *
   * @param label the layout of the table's own directory, if it is unpartitioned
   */
  public static CatalogTable withhold(
      CatalogTable table, Optional<BucketLayout> next, Optional<BucketLayout> label) {
    Map<String, String> properties = ownPropertiesRemoved(table);
    properties.put(TableLayouts.NEXT, LayoutLabel.format(next));
    if (table.partitionColumnNames().isEmpty()) {
      properties.put(TableLayouts.LABEL, LayoutLabel.format(label));
    }
    return withDescriptor(table, Optional.empty(), properties);
  }

  /** The table as SHOW CREATE TABLE prints it: with the layout of its next write, names quoted. */
  public static CatalogTable asDeclared(CatalogTable table) {
    if (!TableLayouts.isBucketed(table)) {
      return table;
    }
    CatalogTable declared = publish(table, TableLayouts.next(table));
    return CatalogEntries.with(
        declared,
        Interop.optional(declared.bucketSpec())
            .map(spec -> LayoutColumns.renamed(spec, QuotingUtils::quoteIfNeeded)),
        Interop.javaMap(declared.properties()),
        Map.of());
  }

  public static CatalogTablePartition partition(
      CatalogTablePartition partition, Optional<BucketLayout> layout) {
    Map<String, String> parameters = new HashMap<>(Interop.javaMap(partition.parameters()));
    parameters.put(TableLayouts.LABEL, LayoutLabel.format(layout));
    parameters.remove(TableLayouts.HIVE_VERSION);
    layout.ifPresent(present -> putVersion(parameters, present));
    return CatalogEntries.withParameters(partition, parameters);
  }

  private static Map<String, String> ownPropertiesRemoved(CatalogTable table) {
    Map<String, String> properties = new HashMap<>(Interop.javaMap(table.properties()));
    properties.remove(TableLayouts.NEXT);
    properties.remove(TableLayouts.LABEL);
    return properties;
  }

  private static CatalogTable withDescriptor(
      CatalogTable table, Optional<BucketLayout> layout, Map<String, String> properties) {
    Map<String, String> ignored = new HashMap<>(Interop.javaMap(table.ignoredProperties()));
    ignored.put(TableLayouts.REPLACE_DESCRIPTOR, "true");
    ignored.put(TableLayouts.DESCRIPTOR, LayoutLabel.format(layout));
    layout.ifPresent(present -> putVersion(properties, present));
    return CatalogEntries.with(table, layout.map(LayoutColumns::spec), properties, ignored);
  }

  private static void putVersion(Map<String, String> properties, BucketLayout layout) {
    if (layout.hash().isHive()) {
      properties.put(TableLayouts.HIVE_VERSION, String.valueOf(layout.hash().hiveVersion()));
    }
  }
}
