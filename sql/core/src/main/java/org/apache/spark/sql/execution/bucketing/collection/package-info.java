/** Small containers that tasks reuse. */
package org.apache.spark.sql.execution.bucketing.collection;
