package org.apache.spark.sql.execution.bucketing.planner.plan;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/**
 * Finds the columns that the joins in a plan have made equal in every row, and that so partition it
 * alike. Each node is looked at once, however many joins lie above it.
 */
final class EqualColumns {
  /** For each node, its columns by one id that is the same for those that are equal. */
  private final IdentityHashMap<SparkPlan, Map<ExprId, ExprId>> groups = new IdentityHashMap<>();

  /** Whether the columns of this side (0 is left) are never padded with NULLs, nor left out. */
  static boolean preserves(JoinType type, int side) {
    return type instanceof InnerLike
        || (!(type instanceof FullOuter$) && (type instanceof RightOuter$) == (side == 1));
  }

  /** Whether two expressions over the plan's output have the same value in every row. */
  boolean areEqual(SparkPlan plan, Expression a, Expression b) {
    return a.semanticEquals(b)
        || (a instanceof Attribute first
            && b instanceof Attribute second
            && groupOf(plan, first).equals(groupOf(plan, second)));
  }

  private ExprId groupOf(SparkPlan plan, Attribute column) {
    return groupsOf(plan).getOrDefault(column.exprId(), column.exprId());
  }

  private Map<ExprId, ExprId> groupsOf(SparkPlan plan) {
    Map<ExprId, ExprId> known = groups.get(plan);
    if (known == null) {
      known = compute(plan);
      groups.put(plan, known);
    }
    return known;
  }

  private Map<ExprId, ExprId> compute(SparkPlan plan) {
    if (plan instanceof ProjectExec project) {
      return ofProject(project);
    } else if (plan instanceof FilterExec filter) {
      return groupsOf(filter.child());
    }
    return plan instanceof BaseJoinExec join ? ofJoin(plan, join) : Map.of();
  }

  private Map<ExprId, ExprId> ofProject(ProjectExec project) {
    List<Attribute> columns = Plans.output(project);
    List<Expression> sources = Plans.withoutAliases(project.projectList());
    Map<ExprId, ExprId> found = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      if (sources.get(i) instanceof Attribute source) {
        found.put(columns.get(i).exprId(), groupOf(project.child(), source));
      }
    }
    return found;
  }

  private Map<ExprId, ExprId> ofJoin(SparkPlan plan, BaseJoinExec join) {
    Map<ExprId, ExprId> found = new HashMap<>();
    for (int side = 0; side < 2; side++) {
      SparkPlan child = plan.children().apply(side);
      if (preserves(join.joinType(), side)) {
        Plans.output(child).forEach(column -> found.put(column.exprId(), groupOf(child, column)));
      }
    }
    List<List<Expression>> keys = Plans.joinKeys(join);
    for (int i = 0; join.joinType() instanceof InnerLike && i < keys.get(0).size(); i++) {
      if (keys.get(0).get(i) instanceof Attribute left
          && keys.get(1).get(i) instanceof Attribute right) {
        ExprId kept = requireNonNull(found.get(left.exprId()));
        ExprId merged = requireNonNull(found.get(right.exprId()));
        found.replaceAll((column, group) -> group.equals(merged) ? kept : group);
      }
    }
    return found;
  }
}
