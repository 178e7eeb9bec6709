package org.apache.spark.brigade.upstream.queries;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.HiveResult;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.util.Utils;
import scala.Option;

/**
 * One run of a query.
 *
 * @param details gives the final plan or the stack trace, for the log
 */
record Execution(Answer answer, Set<Feature> features, Supplier<String> details) {
  private static final AdaptiveSparkPlanHelper THROUGH_STAGES = new AdaptiveSparkPlanHelper() {};

  /** Whether the order of a query's rows counts, and which of its columns are doubles. */
  record Shape(boolean isSorted, Set<Integer> doubleColumns) {
    static Shape of(LogicalPlan query) {
      StructField[] fields = query.schema().fields();
      return new Shape(
          SparkHelper.INSTANCE.isSemanticallySorted(query),
          IntStream.range(0, fields.length)
              .filter(column -> fields[column].dataType() instanceof DoubleType)
              .boxed()
              .collect(Collectors.toSet()));
    }

    boolean agree(Answer expected, Answer actual) {
      return expected.agreesWith(actual, doubleColumns);
    }
  }

  static Execution of(
      SparkSession spark, Map<String, String> settings, LogicalPlan query, Shape shape) {
    return Sessions.withSettings(
        spark,
        settings,
        () -> {
          try {
            return run(Dataset.ofRows(spark, query).queryExecution(), shape);
          } catch (Exception | AssertionError error) {
            return failed(error);
          }
        });
  }

  static Execution failed(Throwable error) {
    return new Execution(
        Answer.ofError(condition(error)), Set.of(), () -> Utils.exceptionString(error));
  }

  private static Execution run(QueryExecution query, Shape shape) {
    List<String> rows =
        new ArrayList<>(
            Plans.list(
                SQLExecution.withNewExecutionId(
                    query,
                    Option.empty(),
                    () -> HiveResult.hiveResultString(query.executedPlan()))));
    if (!shape.isSorted()) {
      Collections.sort(rows);
    }
    Answer answer = Answer.ofRows(String.join("\n", rows));
    Set<Feature> features = features(query.executedPlan());
    if (answer.hasValues()) {
      features.add(Feature.VALUES);
    }
    return new Execution(answer, features, () -> query.executedPlan().toString());
  }

  private static Set<Feature> features(SparkPlan plan) {
    Set<Feature> features = new HashSet<>();
    for (SparkPlan node :
        Plans.list(THROUGH_STAGES.collectWithSubqueries(plan, Plans.<SparkPlan>total(it -> it)))) {
      if (node.nodeName().startsWith("BucketedScan")
          || (node instanceof FileSourceScanExec scan && scan.bucketedScan())) {
        features.add(Feature.BUCKETED_SCAN);
      } else if (node.nodeName().startsWith("FusedSortMergeJoin")) {
        features.addAll(List.of(Feature.FUSED_OPERATOR, Feature.FUSED_JOIN));
      } else if (node.nodeName().startsWith("FusedSortAggregate")) {
        features.addAll(List.of(Feature.FUSED_OPERATOR, Feature.FUSED_AGGREGATE));
      } else if (node.nodeName().startsWith("BatchAggregate")) {
        features.addAll(List.of(Feature.FUSED_OPERATOR, Feature.BATCH_AGGREGATE));
      } else if (node.nodeName().startsWith("BatchWindow")) {
        features.addAll(List.of(Feature.FUSED_OPERATOR, Feature.BATCH_WINDOW));
      }
    }
    return features;
  }

  /** The outermost error condition, or else the class of the root cause. */
  private static String condition(Throwable error) {
    if (error instanceof SparkThrowable known && known.getCondition() != null) {
      return known.getCondition();
    }
    return error.getCause() == null ? error.getClass().getName() : condition(error.getCause());
  }

  /** Writes to the log how this run differs from the expected answer. */
  void logDifference(Answer expected, Set<Integer> doubleColumns) {
    int row = expected.firstDifference(answer, doubleColumns).orElse(0);
    System.out.printf(
        "Expected %d rows; from row %d:%n%s%nGot %d rows; from row %d:%n%s%n%s%n",
        expected.rowCount(),
        row,
        excerpt(expected, row),
        answer.rowCount(),
        row,
        excerpt(answer, row),
        details.get());
  }

  private static String excerpt(Answer answer, int firstRow) {
    return answer.text().lines().skip(firstRow).limit(20).collect(Collectors.joining("\n"));
  }
}
