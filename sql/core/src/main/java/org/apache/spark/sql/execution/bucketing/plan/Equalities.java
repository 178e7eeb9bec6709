package org.apache.spark.sql.execution.bucketing.plan;

import com.google.common.collect.Lists;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Finds the columns that the joins in a plan have made equal, and so partition alike. */
final class Equalities {
  private Equalities() {}

  /** The key, and the other columns of the plan that equal it in every row. */
  static List<Expression> of(SparkPlan plan, Expression key) {
    Set<Expression> found = new LinkedHashSet<>(List.of(key));
    if (plan instanceof ProjectExec project) {
      List<NamedExpression> columns = Interop.list(project.projectList());
      List<Expression> sources = Lists.transform(columns, Equalities::source);
      for (int own : Trees.indexOf(Interop.list(plan.output()), key).stream().toArray()) {
        List<Expression> below = of(project.child(), sources.get(own));
        columns.stream()
            .filter(column -> Trees.indexOf(below, source(column)).isPresent())
            .forEach(column -> found.add(column.toAttribute()));
      }
    } else if (plan instanceof FilterExec filter) {
      found.addAll(of(filter.child(), key));
    } else if (plan instanceof BaseJoinExec join) {
      addThroughJoin(plan, join, key, found);
    }
    return List.copyOf(found);
  }

  static Expression source(NamedExpression column) {
    return column instanceof Alias alias ? alias.child() : (Expression) column;
  }

  /** Whether the columns of this side (0 is left) are never padded with NULLs, nor left out. */
  static boolean preserves(JoinType type, int side) {
    return type instanceof InnerLike
        || (!(type instanceof FullOuter$) && (type instanceof RightOuter$) == (side == 1));
  }

  private static void addThroughJoin(
      SparkPlan plan, BaseJoinExec join, Expression key, Set<Expression> found) {
    List<List<Expression>> keys =
        List.of(Interop.list(join.leftKeys()), Interop.list(join.rightKeys()));
    for (int side = 0; side < 2; side++) {
      SparkPlan child = plan.children().apply(side);
      if (preserves(join.joinType(), side) && key.references().subsetOf(child.outputSet())) {
        List<Expression> same = of(child, key);
        found.addAll(same);
        for (int i = 0; join.joinType() instanceof InnerLike && i < keys.get(side).size(); i++) {
          if (Trees.indexOf(same, keys.get(side).get(i)).isPresent()) {
            found.addAll(of(plan.children().apply(1 - side), keys.get(1 - side).get(i)));
          }
        }
      }
    }
  }
}
