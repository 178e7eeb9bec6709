/**
 * Says which tables to bucket, and how, for the workload in some event logs. Start at {@code
 * Adviser}.
 */
package org.apache.spark.brigade.adviser;
