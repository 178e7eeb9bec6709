/**
 * The statements that change a bucketed table in place: DELETE, UPDATE, MERGE, CREATE OR REPLACE
 * TABLE and {@code writeTo}.
 */
package org.apache.spark.sql.execution.bucketing.statement.change;
