package org.apache.spark.brigade.upstream.queries;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import scala.Option;

/**
 * One place where a query reads rows: a table, a view that reads no other, VALUES or a range.
 *
 * @param id tells apart the places of one query, such as the sides of a self-join
 */
record Source(int id, LogicalPlan plan, List<InternalRow> rows) {
  boolean isInline() {
    return plan instanceof LocalRelation || plan instanceof Range;
  }

  List<DataType> types() {
    return Arrays.stream(plan.schema().fields()).map(StructField::dataType).toList();
  }

  /** The same columns with other rows, in memory. */
  LogicalPlan withRows(List<InternalRow> others) {
    return new LocalRelation(plan.output(), Plans.seq(others), false, Option.empty());
  }

  /** Gives a table's columns the names and IDs by which the query knows this source's. */
  LogicalPlan readFrom(LogicalPlan table) {
    List<NamedExpression> columns = new ArrayList<>();
    for (Attribute column : Plans.list(plan.output())) {
      columns.add(
          new Alias(
              table.output().apply(columns.size()),
              column.name(),
              column.exprId(),
              column.qualifier(),
              Option.apply(column.metadata()),
              Plans.seq(List.of())));
    }
    return new Project(Plans.seq(columns), table);
  }
}
