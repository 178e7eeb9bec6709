package org.apache.spark.sql.execution.bucketing.campaign.queries;

import static org.apache.spark.sql.functions.expr;

import com.google.common.base.Throwables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.bucketing.exec.scan.BucketNotes;
import org.apache.spark.sql.execution.bucketing.testing.RowText;
import org.apache.spark.sql.types.StructType;

/**
 * What a random query gave in one session.
 *
 * @param rows sorted, and followed by the observed metrics
 */
record Answer(List<String> rows, Optional<Throwable> error, Optional<SparkPlan> plan) {
  static Answer of(SparkSession session, RandomQuery query, Map<String, String> settings) {
    return RandomSettings.with(
        session, settings, () -> session.withActive(() -> run(session, query)));
  }

  private static Answer run(SparkSession session, RandomQuery query) {
    Optional<SparkPlan> plan = Optional.empty();
    try {
      query
          .observed()
          .map(sql -> session.sql(sql).observe("metrics", expr("count(*)"), expr("sum(v)")))
          .ifPresent(observed -> observed.createOrReplaceTempView("observed"));
      QueryExecution execution = session.sql(query.sql()).queryExecution();
      plan = Optional.of(execution.executedPlan());
      StructType schema = execution.analyzed().schema();
      Stream<String> rows =
          collect(execution).stream().map(row -> RowText.of(row, schema)).sorted();
      Stream<String> metrics =
          query.observed().stream().map(any -> "observed " + execution.observedMetrics());
      return new Answer(Stream.concat(rows, metrics).toList(), Optional.empty(), plan);
    } catch (Throwable e) {
      return new Answer(List.of(), Optional.of(e), plan);
    }
  }

  /** Unlike {@code Dataset.collect}, this neither converts the rows nor describes the plan. */
  static List<InternalRow> collect(QueryExecution execution) {
    SparkPlan plan = execution.executedPlan();
    return List.of(
        SQLExecution.withSQLConfPropagated(execution.sparkSession(), plan::executeCollect));
  }

  boolean failed() {
    return error.isPresent();
  }

  /** The innermost error condition, or else the class of the root cause. Empty on success. */
  String condition() {
    if (error.isEmpty()) {
      return "";
    }
    String condition = Throwables.getRootCause(error.get()).getClass().getSimpleName();
    for (Throwable cause : Throwables.getCausalChain(error.get())) {
      if (cause instanceof SparkThrowable known && known.getCondition() != null) {
        condition = known.getCondition();
      }
    }
    return condition;
  }

  boolean agreesWith(Answer other) {
    return rows.equals(other.rows) && condition().equals(other.condition());
  }

  /** The names of the operators in the final plan. */
  List<String> operators() {
    return plan.stream().flatMap(Answer::operators).toList();
  }

  private static Stream<String> operators(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return operators(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return operators(stage.plan());
    }
    return Stream.concat(
        Stream.of(node.nodeName() + BucketNotes.text(node, " ")),
        Interop.list(node.children()).stream().flatMap(Answer::operators));
  }
}
