/** Corrections to Spark's readers of Parquet and ORC, which apply to unbucketed tables too. */
package org.apache.spark.sql.execution.bucketing.stock.fixes;
