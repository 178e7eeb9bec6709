package org.apache.spark.sql.execution.bucketing.statement.change;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.execution.bucketing.spark.Queries;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/**
 * One WHEN clause of a merge.
 *
 * @param number its position among all clauses
 * @param values the new row, by the table's columns. Empty for a DELETE
 */
record Clause(int number, Side side, Expression condition, Optional<List<Expression>> values) {
  /** The clause number of a row to which no clause applies. */
  static final int NONE = -1;

  /** The rows that a clause is for. */
  enum Side {
    MATCHED,
    /** WHEN NOT MATCHED. */
    SOURCE_ONLY,
    /** WHEN NOT MATCHED BY SOURCE. */
    TARGET_ONLY
  }

  static Clause of(int number, Side side, MergeAction action, UnaryOperator<Expression> prepare) {
    Optional<Seq<Assignment>> assignments =
        action instanceof UpdateAction update
            ? Optional.of(update.assignments())
            : action instanceof InsertAction insert
                ? Optional.of(insert.assignments())
                : Optional.empty();
    return new Clause(
        number,
        side,
        Interop.optional(action.condition()).map(prepare).orElse(Literal.TrueLiteral()),
        assignments.map(
            all -> Interop.list(all).stream().map(Assignment::value).map(prepare).toList()));
  }

  /** The number of the first of some clauses whose condition is true. */
  static Expression first(List<Clause> clauses) {
    return Queries.firstOf(
        clauses.stream().map(Clause::condition).toList(),
        clauses.stream().map(clause -> literal(clause.number)).toList(),
        literal(NONE));
  }

  /**
   * The value that a row's clause gives a column.
   *
   * @param chosen the number of that clause
   * @param otherwise for a row that has none of these clauses, and for a DELETE
   */
  static Expression value(
      List<Clause> clauses, Expression chosen, int column, Expression otherwise) {
    List<Clause> assigning =
        clauses.stream()
            .filter(
                clause ->
                    clause
                        .values
                        .filter(row -> !row.get(column).semanticEquals(otherwise))
                        .isPresent())
            .toList();
    return Queries.firstOf(
        assigning.stream()
            .<Expression>map(clause -> new EqualTo(chosen, literal(clause.number)))
            .toList(),
        assigning.stream().map(clause -> clause.value(column)).toList(),
        otherwise);
  }

  static Expression isOneOf(List<Clause> clauses, Expression chosen) {
    return clauses.isEmpty()
        ? Literal.FalseLiteral()
        : new In(
            chosen, Interop.seq(clauses.stream().map(clause -> literal(clause.number)).toList()));
  }

  static Expression literal(int number) {
    return new Literal(number, DataTypes.IntegerType);
  }

  Expression value(int column) {
    return values.orElseThrow().get(column);
  }

  boolean deletes() {
    return values.isEmpty();
  }
}
