/** Sorting rows that are already sorted by their first columns. */
package org.apache.spark.sql.execution.bucketing.exec.sort;
