/** Where the keys lie in sorted files, and how buckets are cut into key ranges by that. */
package org.apache.spark.sql.execution.bucketing.exec.slice;
