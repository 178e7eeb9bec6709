package org.apache.spark.sql.catalyst.bucketing

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Expression, Unevaluable}
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.types.{DataType, IntegerType}

/** Key ranges of buckets. The expressions are the bucket keys, and last the key of the ranges. */
sealed trait SlicedBuckets extends Expression with Partitioning with Unevaluable {
  def expressions: Seq[Expression]
  def scheme: HashScheme
  def count: Int

  def buckets: Placement = new Placement(scheme, expressions.init.asJava, count)

  def sliceKey: Expression = expressions.last
}

/**
 * Partition i holds slice i. Equal keys share a partition, but no other partitioning numbers its
 * partitions alike, so only a join that requires these very slices can use them.
 */
case class SlicePartitioning(
    expressions: Seq[Expression],
    scheme: HashScheme,
    count: Int,
    slices: Slices)
    extends HashPartitioningLike
    with SlicedBuckets {

  override val numPartitions: Int = slices.size

  override def satisfies0(required: Distribution): Boolean = required match {
    case clustered @ ClusteredDistribution(keys, _, None) =>
      HashPartitioning(expressions.map(Widening.column).distinctBy(_.canonicalized), numPartitions)
        .satisfies(clustered.copy(clustering = keys.map(Widening.column)))
    case AllTuples => numPartitions == 1
    case other => other == UnspecifiedDistribution
  }

  override def createShuffleSpec(distribution: ClusteredDistribution): ShuffleSpec =
    RangeShuffleSpec(numPartitions, distribution)

  override protected def withNewChildrenInternal(keys: IndexedSeq[Expression]): SlicePartitioning =
    copy(expressions = keys)
}

/** Slices whose bounds the shuffle takes from a sample of its rows, as it does for ORDER BY. */
case class SampledSlicePartitioning(
    expressions: Seq[Expression],
    scheme: HashScheme,
    count: Int,
    numPartitions: Int)
    extends SlicedBuckets {

  override def children: Seq[Expression] = expressions

  override def nullable: Boolean = false

  override def dataType: DataType = IntegerType

  override def satisfies0(required: Distribution): Boolean =
    required == UnspecifiedDistribution || required.requiredNumPartitions.exists { tasks =>
      required.createPartitioning(tasks) match {
        case wanted: SampledSlicePartitioning => semanticEquals(wanted)
        case _ => false
      }
    }

  override protected def withNewChildrenInternal(
      keys: IndexedSeq[Expression]): SampledSlicePartitioning = copy(expressions = keys)
}
