/**
 * Overwrites of unbucketed tables and paths. They stay stock Spark's, but the old files go only
 * once the new ones are committed. Start at {@code OldFiles}.
 */
package org.apache.spark.sql.execution.bucketing.stock.overwrite;
