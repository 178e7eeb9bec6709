/**
 * Calls into Spark that would be awkward in Java, such as the {@code copy} methods of its case
 * classes, and the running of jobs. This is the lowest layer.
 */
package org.apache.spark.sql.execution.bucketing.spark;
