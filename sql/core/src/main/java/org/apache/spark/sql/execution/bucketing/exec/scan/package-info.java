/** The bucketed scan: reading, checking, splitting and merging the files of each bucket. */
package org.apache.spark.sql.execution.bucketing.exec.scan;
