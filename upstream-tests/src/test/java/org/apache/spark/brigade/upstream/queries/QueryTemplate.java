package org.apache.spark.brigade.upstream.queries;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;
import scala.reflect.ClassTag;

/**
 * An analyzed query with a placeholder for each source of rows. A placeholder is an empty RDD: the
 * optimizer cannot look into it, and its ID stays the same when the optimizer copies it.
 */
record QueryTemplate(LogicalPlan plan, Map<Integer, Source> sources) {
  private static final long LONGEST_RANGE = 10_000;

  static QueryTemplate of(
      SparkSession spark, LogicalPlan query, Function<LogicalPlan, List<InternalRow>> rows) {
    Map<Integer, Source> sources = new LinkedHashMap<>();
    LogicalPlan plan =
        Plans.rewriteDown(
            query,
            operator -> {
              if (!isSource(operator)) {
                return operator;
              }
              LogicalRDD placeholder = placeholder(spark, operator);
              int id = placeholder.rdd().id();
              sources.put(id, new Source(id, operator, rows.apply(operator)));
              return placeholder;
            });
    return new QueryTemplate(plan, sources);
  }

  private static boolean isSource(LogicalPlan plan) {
    if (plan instanceof View view) {
      return Plans.operators(view.child()).stream()
          .noneMatch(each -> each instanceof View || each instanceof LogicalRelation);
    }
    return plan instanceof LogicalRelation
        || plan instanceof LocalRelation
        || (plan instanceof Range range && range.numElements().longValue() <= LONGEST_RANGE);
  }

  private static LogicalRDD placeholder(SparkSession spark, LogicalPlan source) {
    return new LogicalRDD(
        source.output(),
        spark.sparkContext().emptyRDD(ClassTag.<InternalRow>apply(InternalRow.class)),
        new UnknownPartitioning(0),
        Plans.seq(List.of()),
        false,
        Option.empty(),
        spark,
        Option.empty(),
        Option.empty());
  }

  Source sourceOf(LogicalRDD placeholder) {
    return sources.get(placeholder.rdd().id());
  }

  LogicalPlan fill(Function<Source, LogicalPlan> reader) {
    return Plans.rewriteUp(
        plan,
        operator ->
            operator instanceof LogicalRDD placeholder
                ? reader.apply(sourceOf(placeholder))
                : operator);
  }

  QueryTemplate inTotalOrder() {
    return new QueryTemplate(TotalOrder.impose(plan), sources);
  }
}
