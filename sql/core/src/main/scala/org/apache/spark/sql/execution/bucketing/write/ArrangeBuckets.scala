package org.apache.spark.sql.execution.bucketing.write

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, UnaryNode}
import org.apache.spark.sql.catalyst.plans.physical.{Distribution, Partitioning}
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy, UnaryExecNode}

/**
 * The rows of a write, such that one task has all of a partition's bucket, in order.
 *
 * @param mayBeSliced
 *   whether several tasks may each have a range of the bucket instead
 */
case class ArrangeBuckets(
    @transient intent: WriteIntent,
    buckets: Option[Expression],
    spreadBy: Seq[Attribute],
    order: Seq[SortOrder],
    mayBeSliced: Boolean,
    child: LogicalPlan)
    extends UnaryNode {

  override def output: Seq[Attribute] = child.output
  override protected def stringArgs: Iterator[Any] = Iterator(intent)

  override protected def withNewChildInternal(newChild: LogicalPlan): ArrangeBuckets =
    copy(child = newChild)
}

/** Passes its rows on; the work is in what it requires of them. */
case class ArrangeBucketsExec(
    @transient intent: WriteIntent,
    buckets: Option[Expression],
    spreadBy: Seq[Attribute],
    order: Seq[SortOrder],
    mayBeSliced: Boolean,
    tasks: Option[Int],
    child: SparkPlan)
    extends UnaryExecNode {

  def inTasks(count: Int): ArrangeBucketsExec = copy(tasks = Some(count))

  def in(partitioning: Expression): ArrangeBucketsExec = copy(buckets = Some(partitioning))

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override def requiredChildOrdering: Seq[Seq[SortOrder]] = Seq(
    ArrangeBucketedWrites.ordering(this))

  override def requiredChildDistribution: Seq[Distribution] =
    Seq(ArrangeBucketedWrites.distribution(this))

  override protected def stringArgs: Iterator[Any] = Iterator(buckets, spreadBy, order, tasks)

  override protected def doExecute(): RDD[InternalRow] = {
    ReplacedWrites.requireRunning(intent)
    child.execute()
  }

  override protected def withNewChildInternal(newChild: SparkPlan): ArrangeBucketsExec =
    copy(child = newChild)
}

object ArrangeBucketsStrategy extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case ArrangeBuckets(intent, buckets, spreadBy, order, mayBeSliced, child) =>
      ArrangeBucketsExec(
        intent,
        buckets,
        spreadBy,
        order,
        mayBeSliced,
        None,
        planLater(child)) :: Nil
    case _ => Nil
  }
}
