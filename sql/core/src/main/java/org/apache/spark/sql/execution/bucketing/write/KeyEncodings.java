package org.apache.spark.sql.execution.bucketing.write;

import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcConf;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.execution.bucketing.table.catalog.LayoutColumns;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;

/**
 * Turns off dictionary encoding for a sorted bucket key, unless the user has configured it. Keys
 * have many distinct values, so the writer would fill a dictionary and then abandon it. Sorted keys
 * compress well without one.
 */
final class KeyEncodings {
  private static final String PARQUET_DICTIONARY = "parquet.enable.dictionary";

  private KeyEncodings() {}

  static void dropDictionary(BucketLayout layout, StructType schema, Configuration conf) {
    String key = layout.keyNames().get(0);
    if (layout.keys().size() != 1 || layout.sortNames().indexOf(key) != 0) {
      return;
    }
    if (LayoutColumns.keyTypes(layout, schema).get(0) instanceof IntegralType
        && conf.get(PARQUET_DICTIONARY) == null) {
      conf.setIfUnset(PARQUET_DICTIONARY + "#" + key, "false");
    }
    if (conf.get(OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.getAttribute()) == null) {
      conf.setIfUnset(OrcConf.DIRECT_ENCODING_COLUMNS.getAttribute(), key);
    }
  }
}
