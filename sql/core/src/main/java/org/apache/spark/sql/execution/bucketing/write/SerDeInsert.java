package org.apache.spark.sql.execution.bucketing.write;

import org.apache.spark.sql.catalyst.catalog.CatalogTable;

/** What a write needs of {@code InsertIntoHiveTable}, which this module cannot see. */
public interface SerDeInsert {
  CatalogTable table();

  boolean overwrite();

  boolean ifPartitionNotExists();
}
