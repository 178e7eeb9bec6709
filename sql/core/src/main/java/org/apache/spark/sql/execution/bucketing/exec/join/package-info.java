/** The sort-merge join that reads its sides from column batches. */
package org.apache.spark.sql.execution.bucketing.exec.join;
