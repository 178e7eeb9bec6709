/** Faster paths in Spark's own operators, which apply to unbucketed tables too. */
package org.apache.spark.sql.execution.bucketing.stock.speedups;
