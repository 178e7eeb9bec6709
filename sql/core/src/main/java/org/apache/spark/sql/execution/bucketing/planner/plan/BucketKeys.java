package org.apache.spark.sql.execution.bucketing.planner.plan;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.brigade.AlignmentMode;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.brigade.SliceChooser;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.bucketing.Slicing;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.bucketing.planner.source.StoredBuckets;

/**
 * A way to bucket an operator's input: by a hash of its keys at these positions.
 *
 * @param slicedBy the position of the key by whose ranges the buckets are cut, if they are
 */
record BucketKeys(HashScheme scheme, List<Integer> positions, Optional<Integer> slicedBy) {
  BucketKeys(HashScheme scheme, List<Integer> positions) {
    this(scheme, positions, Optional.empty());
  }

  /** By the ranges of one key alone. That is one bucket, which any hash gives. */
  static BucketKeys rangesOf(int position) {
    return new BucketKeys(
        HashScheme.of(BucketHash.SPARK, List.of()), List.of(), Optional.of(position));
  }

  BucketKeys inSlicesOf(int position) {
    return new BucketKeys(scheme, positions, Optional.of(position));
  }

  /** The positions of all keys that decide a row's task. */
  List<Integer> allPositions() {
    return Stream.concat(positions.stream(), slicedBy.stream()).distinct().toList();
  }

  boolean ignoresHash() {
    return positions.isEmpty();
  }

  /** The ways in which stored counts may be read as the stage's. */
  AlignmentMode alignment(AlignmentMode setting) {
    return slicedBy.isPresent() ? SliceChooser.ALIGNMENT : setting;
  }

  /** The buckets on a plan in which the operator's keys go by these names. */
  Placement placement(OperatorKeys keys, int count) {
    return new Placement(scheme, positions.stream().map(keys::at).toList(), count);
  }

  /** Whether some files can be read in this way. */
  boolean match(OperatorKeys keys, StoredBuckets stored) {
    return (ignoresHash() || hashLike(keys, stored.scheme(), stored.keys()))
        && slicedBy.stream()
            .allMatch(
                position ->
                    stored
                        .sliceColumn()
                        .filter(column -> keys.positionsOfWidened(column).contains(position))
                        .isPresent());
  }

  /** Whether rows in a placement are bucketed in this way. */
  boolean match(OperatorKeys keys, Placement actual) {
    Slicing slicing = actual.slicing();
    return hashLike(keys, actual.scheme(), actual.keys())
        && (slicing == null
            ? slicedBy.isEmpty()
            : slicedBy.filter(keys.positionsOf(slicing.key())::contains).isPresent());
  }

  private boolean hashLike(
      OperatorKeys keys, HashScheme hashed, List<? extends Expression> columns) {
    return scheme.equals(hashed)
        && positions.size() == columns.size()
        && IntStream.range(0, columns.size())
            .allMatch(i -> keys.positionsOf(columns.get(i)).contains(positions.get(i)));
  }
}
