/** Window functions on column batches. */
package org.apache.spark.sql.execution.bucketing.exec.window;
