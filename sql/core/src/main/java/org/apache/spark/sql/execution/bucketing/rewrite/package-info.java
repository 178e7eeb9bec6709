/**
 * Finds what a statement would lose by writing a table's files again from the rows that Spark
 * reads. Start at {@code RewriteGuard}.
 */
package org.apache.spark.sql.execution.bucketing.rewrite;
