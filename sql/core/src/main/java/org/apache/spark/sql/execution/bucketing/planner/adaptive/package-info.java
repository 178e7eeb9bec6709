/** Rules by which adaptive execution gives a small stage fewer tasks. */
package org.apache.spark.sql.execution.bucketing.planner.adaptive;
