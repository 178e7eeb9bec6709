package org.apache.spark.brigade.adviser;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.bucketing.statement.command.BucketAdvice;

/** Gives the adviser's report to the table function {@code bucket_advice}. */
public final class AdviceFunction implements BucketAdvice {
  @Override
  public List<Row> rows(SparkSession session, String location) {
    return Adviser.report(session, location, step -> {}).toRows();
  }
}
