package org.apache.spark.sql.execution.bucketing.statement.command;

import java.util.List;
import java.util.ServiceLoader;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;

/** The table function {@code bucket_advice}. The adviser's jar provides it. */
public interface BucketAdvice {
  /** Returns the advice for the event logs at a path or glob. */
  List<Row> rows(SparkSession session, String location);

  static BucketAdvice load() {
    return ServiceLoader.load(BucketAdvice.class, BucketAdvice.class.getClassLoader())
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("Spark's jars/ lacks brigade-adviser"));
  }
}
