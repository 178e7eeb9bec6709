package org.apache.spark.sql.execution.bucketing.statement.command;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.StructType;

/** What one of our statements returns and does. */
public interface BucketStatement {
  /** For messages. */
  String name();

  StructType schema();

  /** {@code subject} is the resolved table or database. */
  List<Row> run(SparkSession session, LogicalPlan subject) throws IOException;
}
