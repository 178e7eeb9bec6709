/**
 * Has Spark's vectorized readers of Parquet and ORC read some rows of a file, by their positions.
 */
package org.apache.spark.sql.execution.bucketing.io.pages;
