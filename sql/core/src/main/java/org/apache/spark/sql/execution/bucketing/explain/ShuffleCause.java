package org.apache.spark.sql.execution.bucketing.explain;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.KnownNullable;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.operator.BucketUnionExec;
import org.apache.spark.sql.execution.bucketing.plan.AlignedJoins;
import org.apache.spark.sql.execution.bucketing.scan.ScanDecision;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.bucketing.write.ArrangeBucketsExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.types.DataType;

/**
 * Works out why an operator's input is shuffled.
 *
 * @param consumer the operator that has asked for the shuffle
 */
record ShuffleCause(ShuffleExchangeExec shuffle, SparkPlan consumer) {
  /** Empty if the shuffle has nothing to do with buckets. */
  Optional<String> find() {
    Optional<Origin> likeliest =
        Origins.below(shuffle.child(), keys()).stream()
            .max(
                Comparator.comparing(Origin::hasBucketColumns)
                    .thenComparing(origin -> origin.obstacle().isEmpty()));
    if (likeliest.isEmpty()) {
      return Optional.of(
              "these rows are not bucketed, so they go to the buckets of the other side; bucket their table by "
                  + Names.of(keys()))
          .filter(any -> AlignedJoins.isAligned(consumer) || consumer instanceof BucketUnionExec);
    } else if (!(shuffle.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$)) {
      return Optional.of("the query asks for it, with a repartition, a hint or DISTRIBUTE BY");
    } else if (shuffle.outputPartitioning() instanceof RangePartitioning) {
      return Optional.of("ORDER BY sorts across all buckets");
    } else if (keys().isEmpty()) {
      return Optional.of("the operator above needs all its input in one task");
    }
    return likeliest.map(this::from);
  }

  /** A write may shuffle by more than its buckets, to spread its partitions over the tasks. */
  private Partitioning wanted() {
    return consumer instanceof ArrangeBucketsExec write && write.buckets().isDefined()
        ? (Partitioning) write.buckets().get()
        : shuffle.outputPartitioning();
  }

  private List<Expression> keys() {
    return wanted() instanceof Expression by
        ? Interop.list(by.children()).stream().distinct().toList()
        : List.of();
  }

  private String from(Origin origin) {
    String table = origin.table();
    // A function of whole rows hides which columns the keys are made of.
    if (!origin.hasBucketColumns() && !origin.isBehind(Origin.Obstacle.OTHER_OPERATOR)) {
      return "%s is bucketed by (%s), and the operator above needs rows by %s"
          .formatted(table, String.join(", ", origin.bucketColumns()), Names.of(keys()));
    }
    return origin
        .obstacle()
        .map(obstacle -> obstacle.describe(table))
        .or(
            () ->
                origin.bucketColumns().stream()
                    .flatMap(column -> origin.keyFrom(column).stream())
                    .flatMap(
                        key ->
                            key
                                .function()
                                .map(function -> computed(table, key.column(), function))
                                .stream())
                    .findFirst())
        .or(
            () ->
                origin.scan() instanceof ScanDecision.Unbucketed unused
                    ? unused.reason()
                    : Optional.empty())
        .or(
            () ->
                origin
                    .scan()
                    .table()
                    .layout()
                    .map(
                        layout ->
                            "%s has the layout %s, and the operator above needs %s"
                                .formatted(table, layout.withOrderPrefix(0), describeWanted())))
        .orElse(
            table
                + " is no longer clustered, and its old partitions are not bucketed by "
                + Names.of(keys()));
  }

  private String describeWanted() {
    return Placement.allOf(wanted()).stream()
        .findFirst()
        .map(buckets -> buckets.scheme() + Names.of(buckets.keys()) + " into " + buckets.count())
        .orElse("other buckets");
  }

  /** The key is a function of one of the table's bucket columns. */
  private String computed(String table, Attribute key, Expression function) {
    String column = table + "." + QuotingUtils.quoteIdentifier(key.name());
    DataType type = KeyTypes.declared(key.dataType(), key.metadata());
    if (function instanceof KnownNullable) {
      return "a rollup, cube or grouping set also groups rows without " + column;
    } else if (function instanceof KnownFloatingPointNormalized) {
      return "%s is %s, whose equal values may lie in different buckets; bucket by a key of another type"
          .formatted(column, type.catalogString());
    } else if (function instanceof StaticInvoke padding
        && padding.functionName().equals("readSidePadding")) {
      return column
          + " is a char, whose padding hides the key; set spark.sql.readSideCharPadding to false, or use varchar";
    } else if (function instanceof Cast cast && cast.child() instanceof Attribute) {
      return "%s is %s and %s; give them one type"
          .formatted(
              column,
              type.catalogString(),
              partner(cast)
                  .filter(other -> !other.dataType().equals(key.dataType()))
                  .map(other -> Names.qualified(other) + " is " + other.dataType().catalogString())
                  .orElse("the key is " + cast.dataType().catalogString()));
    }
    return "the key is %s, and not %s itself".formatted(Names.of(function), column);
  }

  /** The column that a join compares a key with. */
  private Optional<Attribute> partner(Expression key) {
    List<List<Expression>> sides =
        consumer instanceof ShuffledJoin && consumer instanceof BaseJoinExec join
            ? Plans.joinKeys(join)
            : List.of();
    return IntStream.range(0, sides.size())
        .boxed()
        .flatMap(
            side -> Trees.indexOf(sides.get(side), key).stream().mapToObj(sides.get(1 - side)::get))
        .map(other -> other instanceof Cast cast ? cast.child() : other)
        .filter(Attribute.class::isInstance)
        .map(Attribute.class::cast)
        .findFirst();
  }
}
