/**
 * Which files there are: the directories of a table, each with its label from {@code catalog} and
 * with the verdicts of {@code trust} on its files. Start at {@code TableListing}.
 */
package org.apache.spark.sql.execution.bucketing.table.listing;
