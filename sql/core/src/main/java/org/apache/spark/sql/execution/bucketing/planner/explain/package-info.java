/** Why a query on bucketed tables still shuffles or sorts. */
package org.apache.spark.sql.execution.bucketing.planner.explain;
