/** Aggregates that use the order of sorted buckets. */
package org.apache.spark.sql.execution.bucketing.exec.aggregate;
