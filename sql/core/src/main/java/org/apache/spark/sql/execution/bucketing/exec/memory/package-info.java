/** Holds rows outside the readers' batches, in bounded memory or on local disk. */
package org.apache.spark.sql.execution.bucketing.exec.memory;
