/** Unions and filters that keep buckets and column batches, and what operators on batches share. */
package org.apache.spark.sql.execution.bucketing.exec.operator;
