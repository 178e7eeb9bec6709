/** Unions and filters that keep buckets and column batches. */
package org.apache.spark.sql.execution.bucketing.operator;
