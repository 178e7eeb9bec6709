package org.apache.spark.sql.catalyst.fixes;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.TransformExpression;
import org.apache.spark.sql.catalyst.plans.physical.KeyGroupedPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.KeyGroupedShuffleSpec;
import org.apache.spark.sql.catalyst.util.InternalRowComparableWrapper;

/**
 * Says what a {@link KeyGroupedPartitioning} still guarantees when it can hold keys that are not
 * among its partition values.
 *
 * <p>That is so for the side of a storage-partitioned join that is shuffled to the partitions of a
 * V2 table. A key that the table lacks goes to a partition that is chosen by its hash, and an outer
 * join keeps such rows. Equal keys still share a partition, but nothing says which one.
 */
public final class UndeclaredKeys {
  private UndeclaredKeys() {}

  /** Whether putting the partitions in the order of their values puts the rows in that order. */
  public static boolean allowOrdering(KeyGroupedPartitioning partitioning) {
    return !partitioning.mayContainUnknownPartitionKeys() || partitioning.numPartitions() == 1;
  }

  /**
   * Whether the partitions can be grouped by those of their keys that a join uses. An undeclared
   * key was placed by all its fields, so no field can be left out.
   */
  public static boolean allowRegrouping(KeyGroupedShuffleSpec spec) {
    return !spec.partitioning().mayContainUnknownPartitionKeys()
        || spec.keyPositions().forall(positions -> positions.nonEmpty());
  }

  /** Whether every key that both sides hold is found by joining them partition by partition. */
  public static boolean allowJoin(KeyGroupedPartitioning left, KeyGroupedPartitioning right) {
    boolean inLeft = left.mayContainUnknownPartitionKeys();
    boolean inRight = right.mayContainUnknownPartitionKeys();
    if (!inLeft && !inRight) {
      return true;
    }
    // Shuffled rows cannot be regrouped by a coarser transform, as the splits of a scan can.
    if (!IntStream.range(0, left.expressions().size())
        .allMatch(
            i -> isSameTransform(left.expressions().apply(i), right.expressions().apply(i)))) {
      return false;
    }
    if (inLeft && inRight) {
      // The hash then sends an undeclared key to the same partition on both sides.
      return declared(left).equals(declared(right));
    }
    return inLeft ? declaresAllKeysOf(left, right) : declaresAllKeysOf(right, left);
  }

  private static boolean isSameTransform(Expression left, Expression right) {
    if (left instanceof TransformExpression one && right instanceof TransformExpression other) {
      return one.isSameFunction(other);
    }
    return left instanceof AttributeReference && right instanceof AttributeReference;
  }

  private static boolean declaresAllKeysOf(
      KeyGroupedPartitioning shuffled, KeyGroupedPartitioning other) {
    return Set.copyOf(declared(shuffled)).containsAll(declared(other));
  }

  private static List<InternalRowComparableWrapper> declared(KeyGroupedPartitioning partitioning) {
    return Interop.list(partitioning.partitionValues()).stream()
        .map(value -> InternalRowComparableWrapper.apply(value, partitioning.expressions()))
        .toList();
  }
}
