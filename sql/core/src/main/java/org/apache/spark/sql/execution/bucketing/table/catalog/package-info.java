/**
 * What the catalog says: the layouts that tables and partitions claim, and how to store others.
 * Nothing here looks at a file. Start at {@code TableLayouts}.
 */
package org.apache.spark.sql.execution.bucketing.table.catalog;
