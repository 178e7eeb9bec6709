package org.apache.spark.sql.catalyst.bucketing;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.DirectShufflePartitionID;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.ShufflePartitionIdPassThrough;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * Requires one particular placement, where {@code ClusteredDistribution} would take any hash.
 *
 * @param spreadBy columns whose values may send the rows of a bucket to different tasks, so that a
 *     write of many partitions is not held to one task a bucket
 * @param spread the number of tasks for each bucket, if a shuffle is needed at all
 */
public record BucketDistribution(Placement placement, List<Expression> spreadBy, int spread)
    implements Distribution {

  public BucketDistribution(Placement placement) {
    this(placement, List.of(), 1);
  }

  public boolean isSatisfiedBy(Partitioning partitioning) {
    return placement.isGuaranteedBy(partitioning)
        || (spread > 1
            && partitioning instanceof ShufflePartitionIdPassThrough actual
            && actual.semanticEquals(spreadPartitioning()));
  }

  @Override
  public Option<Object> requiredNumPartitions() {
    return Option.empty();
  }

  @Override
  public Partitioning createPartitioning(int numPartitions) {
    return spread > 1 ? spreadPartitioning() : placement.partitioning();
  }

  /** Task t holds bucket t mod count, as it does without a spread. */
  private ShufflePartitionIdPassThrough spreadPartitioning() {
    Expression slice = new HashPartitioning(Interop.seq(spreadBy), spread).partitionIdExpression();
    Expression count = new Literal(placement.count(), DataTypes.IntegerType);
    return new ShufflePartitionIdPassThrough(
        new DirectShufflePartitionID(new Add(new Multiply(slice, count), placement.bucket())),
        placement.count() * spread);
  }
}
