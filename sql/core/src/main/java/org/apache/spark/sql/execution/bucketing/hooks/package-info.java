/**
 * The methods that the patches for bucketing call. They have no logic of their own, and nothing of
 * ours calls them.
 */
package org.apache.spark.sql.execution.bucketing.hooks;
