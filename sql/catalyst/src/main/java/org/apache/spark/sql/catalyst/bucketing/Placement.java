package org.apache.spark.sql.catalyst.bucketing;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.PartitioningCollection;

/** Says that partition i holds exactly the rows whose keys are in bucket i. */
public record Placement(HashScheme scheme, List<Expression> keys, int count)
    implements Serializable {

  /** The placements that a partitioning guarantees. */
  public static List<Placement> allOf(Partitioning partitioning) {
    if (partitioning instanceof PartitioningCollection collection) {
      return Interop.list(collection.partitionings()).stream()
          .flatMap(member -> allOf(member).stream())
          .toList();
    } else if (partitioning instanceof HivePartitioning hive) {
      return List.of(
          new Placement(hive.scheme(), Interop.list(hive.expressions()), hive.numPartitions()));
    } else if (partitioning instanceof HashPartitioning spark) {
      List<Expression> keys = Interop.list(spark.expressions());
      HashScheme scheme =
          HashScheme.of(BucketHash.SPARK, keys.stream().map(Expression::dataType).toList());
      return List.of(new Placement(scheme, keys, spark.numPartitions()));
    }
    return List.of();
  }

  public Partitioning partitioning() {
    return scheme.partitioning(keys, count);
  }

  public Expression bucket() {
    return scheme.bucket(keys, count);
  }

  public boolean isGuaranteedBy(Partitioning partitioning) {
    return (count == 1 && partitioning.numPartitions() == 1)
        || allOf(partitioning).stream().anyMatch(this::isSame);
  }

  /** Whether this is the same hash of the same keys, whatever the count. */
  public boolean hashesLike(HashScheme otherScheme, List<? extends Expression> otherKeys) {
    return scheme.equals(otherScheme)
        && IntStream.range(0, keys.size())
            .allMatch(i -> keys.get(i).semanticEquals(otherKeys.get(i)));
  }

  private boolean isSame(Placement other) {
    return count == other.count && hashesLike(other.scheme, other.keys);
  }
}
