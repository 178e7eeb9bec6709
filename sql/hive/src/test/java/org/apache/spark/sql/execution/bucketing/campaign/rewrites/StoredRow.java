package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A row as a file holds it.
 *
 * @param values the columns that are not NULL, in the form of {@link Values}
 * @param encrypted the columns that the row's file encrypts
 */
record StoredRow(Map<String, Object> values, Set<String> encrypted) {
  /** Returns the row with another value in a column. The value may be null. */
  StoredRow with(String column, Object value) {
    Map<String, Object> changed = new TreeMap<>(values);
    changed.compute(column, (name, old) -> value);
    return new StoredRow(changed, encrypted);
  }

  Object get(String column) {
    return values.get(column);
  }
}
