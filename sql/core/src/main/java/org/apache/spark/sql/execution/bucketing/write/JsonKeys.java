package org.apache.spark.sql.execution.bucketing.write;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.StringDecode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/**
 * JSON replaces the bytes of a string that are not UTF-8. A write does that to its key and sort
 * columns beforehand, so that rows are placed by the values that a reader gets.
 */
final class JsonKeys {
  private JsonKeys() {}

  static LogicalPlan asReadBack(LogicalPlan rows, RowLayout layout) {
    List<Attribute> input = Interop.list(rows.output());
    List<NamedExpression> columns = new ArrayList<>(input);
    Stream.concat(layout.keys().stream(), layout.order().stream().map(RowLayout.Sorted::ordinal))
        .filter(ordinal -> input.get(ordinal).dataType().equals(DataTypes.StringType))
        .forEach(ordinal -> columns.set(ordinal, decoded(input.get(ordinal))));
    return columns.equals(input) ? rows : new Project(Interop.seq(columns), rows);
  }

  private static Alias decoded(Attribute column) {
    Expression bytes = new Cast(column, DataTypes.BinaryType, Option.empty());
    Expression charset = new Literal(UTF8String.fromString("UTF-8"), DataTypes.StringType);
    return new Alias(
        new StringDecode(bytes, charset, false, true).replacement(),
        column.name(),
        NamedExpression$.MODULE$.newExprId(),
        Interop.emptySeq(),
        Option.apply(column.metadata()),
        Interop.emptySeq());
  }
}
