/**
 * Hadoop's file systems, as the publishing in {@code core} needs them. Start at {@code
 * HadoopStorage}.
 */
package org.apache.spark.sql.execution.bucketing.io.storage;
