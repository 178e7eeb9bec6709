package org.apache.spark.sql.execution.bucketing.explain;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/** Expressions as a user would write them. */
final class Names {
  private Names() {}

  static String of(Expression expression) {
    return org.apache.spark.sql.catalyst.util.package$.MODULE$.toPrettySQL(expression, false);
  }

  static String of(List<? extends Expression> expressions) {
    return expressions.stream().map(Names::of).collect(joining(", ", "(", ")"));
  }

  /** After its table's name or alias, if it has one. */
  static String qualified(Attribute column) {
    return Stream.concat(
            Interop.optional(column.qualifier().lastOption()).stream(), Stream.of(column.name()))
        .map(QuotingUtils::quoteIdentifier)
        .collect(joining("."));
  }
}
