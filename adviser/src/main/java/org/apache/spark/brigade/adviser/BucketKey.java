package org.apache.spark.brigade.adviser;

import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.adviser.eventlog.Operator.Origin;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;

/**
 * The part of a layout that decides which shuffles it spares.
 *
 * @param columns in lower case
 */
record BucketKey(List<String> columns, HashScheme scheme) {
  /** How rows in these buckets reach an operator. Inputs meet if their placements are equal. */
  record Placement(List<Integer> keyPositions, HashScheme scheme) {}

  /** Empty unless all the columns are keys of the operator. */
  Optional<Placement> placementAt(Origin origin) {
    return origin.positions().keySet().containsAll(columns)
        ? Optional.of(new Placement(columns.stream().map(origin.positions()::get).toList(), scheme))
        : Optional.empty();
  }
}
