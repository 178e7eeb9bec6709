/**
 * Spark's catalog, as the publishing in {@code core} needs it, and a statement's hold on a table.
 * Start at {@code TableWriter}.
 */
package org.apache.spark.sql.execution.bucketing.table.commit;
