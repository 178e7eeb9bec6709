/** The operators that work on sorted buckets, and the code that they generate. */
package org.apache.spark.sql.execution.bucketing.operator;
