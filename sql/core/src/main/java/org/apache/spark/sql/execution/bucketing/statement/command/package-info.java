/**
 * Brigade's own statements and table functions, and what it adds to Spark's DDL. Start at {@code
 * BucketStatements}.
 */
package org.apache.spark.sql.execution.bucketing.statement.command;
