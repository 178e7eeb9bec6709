package org.apache.spark.sql.execution.bucketing.explain;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.bucketing.scan.ScanDecision;

/**
 * A bucketed table below a shuffle or a sort, and what lies between the two.
 *
 * @param keys the table's columns that the operator's keys are made of
 * @param obstacle the nearest operator that takes the table's rows out of their buckets
 */
record Origin(ScanDecision scan, List<Key> keys, Optional<Obstacle> obstacle) {
  /**
   * One column that a key is made of.
   *
   * @param function the last expression that is applied to the column, if it is not the key itself
   */
  record Key(Attribute column, Optional<Expression> function) {}

  enum Obstacle {
    SHUFFLE,
    BROADCAST,
    OUTER_JOIN,
    OTHER_OPERATOR;

    String describe(String table) {
      return switch (this) {
        case SHUFFLE -> "the rows of " + table + " have left their buckets in a shuffle below";
        case BROADCAST ->
            table + " is broadcast, so its rows go where those of the join's other side are";
        case OUTER_JOIN ->
            "the key of "
                + table
                + " is NULL where the outer join below finds no match; use the other side's key";
        case OTHER_OPERATOR ->
            "a limit, a coalesce or a function of whole rows below does not keep the rows of "
                + table
                + " in their buckets";
      };
    }
  }

  String table() {
    return scan.table().name();
  }

  /** A key that is made of this column, by preference the column itself. */
  Optional<Key> keyFrom(String column) {
    return keys.stream()
        .filter(key -> key.column.name().equalsIgnoreCase(column))
        .min(Comparator.comparing(key -> key.function.isPresent()));
  }

  List<String> bucketColumns() {
    return scan.table().layout().map(BucketLayout::keyNames).orElse(List.of());
  }

  /** Whether the operator's keys are made of all the table's bucket columns. */
  boolean hasBucketColumns() {
    return bucketColumns().stream().allMatch(column -> keyFrom(column).isPresent());
  }

  boolean isBehind(Obstacle kind) {
    return obstacle.equals(Optional.of(kind));
  }
}
