/**
 * Reads Spark's event logs, and adds up which table columns were shuffled by and how many bytes.
 * Start at {@code EventLogs}.
 */
package org.apache.spark.brigade.adviser.eventlog;
