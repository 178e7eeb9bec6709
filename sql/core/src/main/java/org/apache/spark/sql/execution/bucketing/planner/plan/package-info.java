/** The physical rules that choose where to use buckets, and which operators run on them. */
package org.apache.spark.sql.execution.bucketing.planner.plan;
