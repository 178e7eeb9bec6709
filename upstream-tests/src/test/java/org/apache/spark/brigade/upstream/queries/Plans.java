package org.apache.spark.brigade.upstream.queries;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.PartialFunction;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/** Spark's logical plans, from Java. */
final class Plans {
  private Plans() {}

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }

  /** Rewrites parents before children, also in subqueries. The result is not analyzed again. */
  static LogicalPlan rewriteDown(LogicalPlan plan, UnaryOperator<LogicalPlan> rule) {
    return analyzed(plan.transformDownWithSubqueries(total(rule)));
  }

  /** Rewrites children before parents, also in subqueries. The result is not analyzed again. */
  static LogicalPlan rewriteUp(LogicalPlan plan, UnaryOperator<LogicalPlan> rule) {
    return analyzed(plan.transformUpWithSubqueries(total(rule)));
  }

  /** All operators, also in subqueries, with parents before their children. */
  static List<LogicalPlan> operators(LogicalPlan plan) {
    return list(plan.collectWithSubqueries(total(operator -> operator)));
  }

  private static LogicalPlan analyzed(LogicalPlan plan) {
    plan.setAnalyzed();
    return plan;
  }

  static <T> PartialFunction<T, T> total(UnaryOperator<T> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return function.apply(node);
      }
    };
  }
}
