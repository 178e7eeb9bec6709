package org.apache.spark.sql.execution.bucketing.planner.explain;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.SparkPlan;

/** Expressions as a user would write them. */
final class Names {
  private Names() {}

  static String of(Expression expression) {
    return org.apache.spark.sql.catalyst.util.package$.MODULE$.toPrettySQL(expression, false);
  }

  static String of(List<? extends Expression> expressions) {
    return expressions.stream().map(Names::of).collect(joining(", ", "(", ")"));
  }

  /** An operator's keys, by what they are made of. Columns of other tables are qualified. */
  static String ofKeys(List<Expression> keys, SparkPlan input, Origin origin) {
    return keys.stream()
        .filter(key -> !Keys.isGroupingId(key) && !Keys.isDistinctId(key))
        .map(key -> ofKey(key, input, origin))
        .distinct()
        .collect(joining(", ", "(", ")"));
  }

  static String ofKey(Expression key, SparkPlan input, Origin origin) {
    Expression source = Origins.beforeAliases(Keys.asWritten(key), input);
    return source instanceof Attribute column
            && tableOf(column).isPresent()
            && origin.keys().stream().noneMatch(own -> own.column().semanticEquals(column))
        ? qualified(column)
        : of(source);
  }

  /** The name or alias of a column's table, unless Spark has made it up. */
  static Optional<String> tableOf(Attribute column) {
    return Interop.optional(column.qualifier().lastOption())
        .filter(name -> !name.startsWith("__auto_generated"));
  }

  /** After its table's name or alias, if it has one. */
  static String qualified(Attribute column) {
    return Stream.concat(tableOf(column).stream(), Stream.of(column.name()))
        .map(QuotingUtils::quoteIdentifier)
        .collect(joining("."));
  }
}
