package org.apache.spark.sql.execution.bucketing.planner.explain;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNullable;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.planner.plan.KeyChecks;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.bucketing.spark.Trees;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.types.DataType;

/**
 * Works out why an operator cannot use a bucket column that its keys are made of: for the column's
 * type, or for an expression that is applied to it.
 *
 * @param keys those of the shuffle
 * @param consumer the operator that has asked for the shuffle
 */
record KeyCause(Origin origin, List<Expression> keys, SparkPlan consumer) {
  /** Empty if all bucket columns reach the operator as they are stored. */
  Optional<String> find() {
    return origin.bucketKeys().stream()
        .flatMap(
            key ->
                ofType(key.column())
                    .or(() -> key.function().flatMap(applied -> ofFunction(key.column(), applied)))
                    .stream())
        .findFirst();
  }

  private Optional<String> ofType(Attribute column) {
    DataType type = KeyTypes.declared(column);
    String remedy =
        KeyTypes.keepsEqualKeysTogether(BucketHash.HIVE_2, type)
            ? "use bucketing_version 2"
            : "bucket by a key of another type";
    return origin
        .layout()
        .filter(layout -> !KeyTypes.keepsEqualKeysTogether(layout.hash(), type))
        .map(
            any ->
                "%s, whose equal values may lie in different buckets; %s"
                    .formatted(withType(column), remedy));
  }

  private Optional<String> ofFunction(Attribute column, Expression function) {
    if (function instanceof KnownNullable) {
      return Optional.of(
          keys.stream().anyMatch(Keys::isDistinctId)
              ? "DISTINCTs of several columns also group rows without %s; compute each in a query of its own"
                  .formatted(name(column))
              : "a rollup, cube or grouping set also groups rows without " + name(column));
    } else if (function.exists(part -> calls(part, "readSidePadding"))) {
      return Optional.of(
          name(column)
              + " is a char, whose padding hides the key; set spark.sql.readSideCharPadding to false, or use varchar");
    } else if (calls(function, "varcharTypeWriteSideCheck") && hasColumnAsInput(function)) {
      return KeyChecks.fitsVarchar(column, function)
          ? Optional.empty()
          : Optional.of(cutOrPadded(column));
    } else if (calls(function, "charTypeWriteSideCheck") && hasColumnAsInput(function)) {
      return Optional.of(cutOrPadded(column));
    } else if (function instanceof Cast cast
        && hasColumnAsInput(cast)
        && !cast.dataType().equals(column.dataType())) {
      return Optional.of(
          "%s and %s; give them one type"
              .formatted(
                  withType(column),
                  partner(cast)
                      .filter(other -> !other.dataType().equals(column.dataType()))
                      .map(
                          other ->
                              Names.qualified(other) + " is " + other.dataType().catalogString())
                      .orElse("the key is " + cast.dataType().catalogString())));
    }
    return Optional.of(
        "the key is %s, and not %s itself".formatted(Names.of(function), name(column)));
  }

  private String cutOrPadded(Attribute column) {
    return withType(column)
        + ", and the write may cut or pad it; give source and target one varchar type";
  }

  private String name(Attribute column) {
    return origin.table() + "." + QuotingUtils.quoteIdentifier(column.name());
  }

  private String withType(Attribute column) {
    return name(column) + " is " + KeyTypes.declared(column).catalogString();
  }

  private static boolean calls(Expression expression, String method) {
    return expression instanceof StaticInvoke call && call.functionName().equals(method);
  }

  /** Spark's casts may lie between the two. */
  private static boolean hasColumnAsInput(Expression function) {
    Expression input = Keys.asWritten(function.children().head());
    return input instanceof Attribute || (input instanceof Cast && hasColumnAsInput(input));
  }

  /** The column that a join compares a key with. */
  private Optional<Attribute> partner(Expression key) {
    List<List<Expression>> sides =
        consumer instanceof ShuffledJoin && consumer instanceof BaseJoinExec join
            ? Plans.joinKeys(join).stream().map(Keys::asWritten).toList()
            : List.of();
    return IntStream.range(0, sides.size())
        .filter(side -> sides.get(0).size() == sides.get(1).size())
        .boxed()
        .flatMap(
            side -> Trees.indexOf(sides.get(side), key).stream().mapToObj(sides.get(1 - side)::get))
        .map(other -> other instanceof Cast cast ? cast.child() : other)
        .filter(Attribute.class::isInstance)
        .map(Attribute.class::cast)
        .findFirst();
  }
}
