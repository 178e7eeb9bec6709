/**
 * How far a file can be trusted to be in the layout that its label claims, judged by its name, by a
 * sample or by all its rows. Depends on {@code catalog} only. Start at {@code Trust}.
 */
package org.apache.spark.sql.execution.bucketing.table.trust;
