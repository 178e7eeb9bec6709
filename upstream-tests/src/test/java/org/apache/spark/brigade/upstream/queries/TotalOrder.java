package org.apache.spark.brigade.upstream.queries;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Breaks ties by all columns wherever a query's answer may depend on the order of rows: in ORDER
 * BY, below a LIMIT or OFFSET that has none, and in windows that count rows.
 */
final class TotalOrder {
  private TotalOrder() {}

  static LogicalPlan impose(LogicalPlan query) {
    return Plans.rewriteUp(query, TotalOrder::breakTies);
  }

  private static LogicalPlan breakTies(LogicalPlan plan) {
    if (plan instanceof Sort sort) {
      return new Sort(
          extend(Plans.list(sort.order()), sort.child()), sort.global(), sort.child(), sort.hint());
    } else if (plan instanceof Window window
        && !window.windowExpressions().exists(each -> treatsTiesAlike((Expression) each))) {
      return new Window(
          window.windowExpressions(),
          window.partitionSpec(),
          extend(Plans.list(window.orderSpec()), window.child()),
          window.child(),
          window.hint());
    } else if ((plan instanceof LocalLimit || plan instanceof Offset) && !isSorted(plan)) {
      return plan.mapChildren(
          child -> new Sort(extend(List.of(), child), true, child, Option.empty()));
    }
    return plan;
  }

  /** Breaking the ties of a rank or a RANGE frame would change its meaning. */
  private static boolean treatsTiesAlike(Expression function) {
    return function.exists(
        part ->
            part instanceof RankLike
                || (part instanceof SpecifiedWindowFrame frame
                    && frame.frameType() instanceof RangeFrame$));
  }

  private static boolean isSorted(LogicalPlan plan) {
    boolean keepsOrder =
        plan instanceof LocalLimit
            || plan instanceof Offset
            || plan instanceof Project
            || plan instanceof SubqueryAlias;
    return keepsOrder ? isSorted(plan.children().head()) : plan instanceof Sort;
  }

  private static Seq<SortOrder> extend(List<SortOrder> order, LogicalPlan input) {
    List<SortOrder> extended = new ArrayList<>(order);
    for (Attribute column : Plans.list(input.output())) {
      if (RowOrdering.isOrderable(column.dataType())
          && order.stream().noneMatch(given -> given.child().semanticEquals(column))) {
        extended.add(
            new SortOrder(column, Ascending$.MODULE$, NullsFirst$.MODULE$, Plans.seq(List.of())));
      }
    }
    return Plans.seq(extended);
  }
}
