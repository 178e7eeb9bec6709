package org.apache.spark.brigade.upstream.queries;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/**
 * Chooses the key of each source of a query: the columns on which it is first joined, grouped or
 * partitioned. It looks at the optimized plan, where subqueries and set operations are joins.
 */
final class KeyChooser {
  private static final Set<DataType> SIMPLE_KEY_TYPES =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.StringType,
          DataTypes.BinaryType,
          DataTypes.DateType,
          DataTypes.TimestampType);

  private record Column(int source, int position) {}

  private final Map<Integer, List<Integer>> keys = new HashMap<>();

  private KeyChooser() {}

  /** The positions of the key columns, by the source's ID. */
  static Map<Integer, List<Integer>> choose(LogicalPlan optimizedTemplate) {
    KeyChooser chooser = new KeyChooser();
    List<LogicalPlan> operators = new ArrayList<>(Plans.operators(optimizedTemplate));
    Collections.reverse(operators);
    operators.forEach(chooser::serve);
    return chooser.keys;
  }

  /** Whether the planner can use buckets on this type. */
  static boolean isKeyType(DataType type) {
    if (type instanceof ArrayType array) {
      return isKeyType(array.elementType());
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> isKeyType(field.dataType()));
    }
    return type instanceof DecimalType || SIMPLE_KEY_TYPES.contains(type);
  }

  /** Gives the operator's keys to those sources below it that have none yet. */
  private void serve(LogicalPlan operator) {
    List<List<Column>> wanted = new ArrayList<>();
    for (List<Expression> equal : keysOf(operator)) {
      wanted.add(equal.stream().flatMap(key -> traceInput(operator, key)).toList());
    }
    // A join key that one side is already bucketed on comes first for the other side too.
    wanted.sort(Comparator.comparing(columns -> columns.stream().noneMatch(this::leadsKey)));
    wanted.stream()
        .flatMap(List::stream)
        .distinct()
        .collect(
            Collectors.groupingBy(
                Column::source, Collectors.mapping(Column::position, Collectors.toList())))
        .forEach(keys::putIfAbsent);
  }

  private boolean leadsKey(Column column) {
    return keys.containsKey(column.source) && keys.get(column.source).get(0) == column.position;
  }

  /** One entry for each key: its expression, or for a join those of both sides. */
  private static List<List<Expression>> keysOf(LogicalPlan operator) {
    if (operator instanceof Join join && join.condition().isDefined()) {
      return equalities(join.condition().get()).toList();
    } else if (operator instanceof Aggregate aggregate) {
      return Plans.list(aggregate.groupingExpressions()).stream().map(List::of).toList();
    } else if (operator instanceof Window window) {
      return Plans.list(window.partitionSpec()).stream().map(List::of).toList();
    }
    return List.of();
  }

  private static Stream<List<Expression>> equalities(Expression condition) {
    if (condition instanceof And and) {
      return Stream.concat(equalities(and.left()), equalities(and.right()));
    } else if (condition instanceof EqualTo || condition instanceof EqualNullSafe) {
      return Stream.of(Plans.list(condition.children()));
    }
    return Stream.empty();
  }

  /** The source columns that an expression over the operator's input is a plain copy of. */
  private static Stream<Column> traceInput(LogicalPlan operator, Expression key) {
    if (!(key instanceof Attribute attribute) || !isKeyType(key.dataType())) {
      return Stream.empty();
    }
    return Plans.list(operator.children()).stream()
        .filter(child -> child.outputSet().contains(attribute))
        .flatMap(child -> traceOutput(child, attribute));
  }

  private static Stream<Column> traceOutput(LogicalPlan operator, Attribute key) {
    int position = operator.output().indexWhere(column -> column.exprId().equals(key.exprId()));
    if (operator instanceof LogicalRDD placeholder) {
      return Stream.of(new Column(placeholder.rdd().id(), position));
    } else if (operator instanceof Union) {
      return Plans.list(operator.children()).stream()
          .flatMap(branch -> traceOutput(branch, branch.output().apply(position)));
    }
    for (Expression expression : Plans.list(operator.expressions())) {
      if (expression instanceof Alias alias && alias.exprId().equals(key.exprId())) {
        return traceInput(operator, alias.child());
      }
    }
    return traceInput(operator, key);
  }
}
