/**
 * Replaces the operators right above sorted buckets with ours, just before code generation. Each
 * kind of operator has one {@link org.apache.spark.sql.execution.bucketing.planner.fusion.Fusion}.
 */
package org.apache.spark.sql.execution.bucketing.planner.fusion;
