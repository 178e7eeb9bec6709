/**
 * The kinds of table that can deliver buckets. The planner sees only {@link
 * org.apache.spark.sql.execution.bucketing.planner.source.BucketSource}.
 */
package org.apache.spark.sql.execution.bucketing.planner.source;
