/** Helpers for the operators that generate code. */
package org.apache.spark.sql.execution.bucketing.exec.codegen;
