package org.apache.spark.sql.catalyst.bucketing

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.physical._

/**
 * Partition i holds Hive's bucket i. This is no `HashPartitioning`, because whatever matches that
 * class assumes Spark's hash.
 */
case class HivePartitioning(expressions: Seq[Expression], numPartitions: Int, scheme: HashScheme)
    extends HashPartitioningLike {

  def partitionIdExpression: Expression = HiveBucket(scheme, numPartitions, expressions)

  // Streaming state lives where Spark's hash put it. Its operators ask in one of these two ways.
  override def satisfies0(required: Distribution): Boolean = required match {
    case _: StatefulOpClusteredDistribution | ClusteredDistribution(_, _, Some(_)) => false
    case _ => super.satisfies0(required)
  }

  override def createShuffleSpec(distribution: ClusteredDistribution): ShuffleSpec =
    new HiveShuffleSpec(this, distribution)

  override protected def withNewChildrenInternal(keys: IndexedSeq[Expression]): HivePartitioning =
    copy(expressions = keys)
}
