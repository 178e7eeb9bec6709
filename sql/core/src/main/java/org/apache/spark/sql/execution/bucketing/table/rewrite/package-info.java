/**
 * Makes sure that a statement which writes a table's files again keeps all that they hold. {@code
 * RewriteReader} reads them under settings of its own, and {@code RewriteGuard} accepts a file only
 * if its values, their meaning to other engines and their encryption are known to survive.
 */
package org.apache.spark.sql.execution.bucketing.table.rewrite;
