package org.apache.spark.sql.execution.bucketing.exec.operator

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{Distribution, Partitioning}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/** Passes its rows on; the work is in what it requires of them. */
case class ArrangeBucketsExec(
    @transient write: ArrangedWrite,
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
  override def requiredChildOrdering: Seq[Seq[SortOrder]] = Seq(WriteRequirements.ordering(this))

  override def requiredChildDistribution: Seq[Distribution] =
    Seq(WriteRequirements.distribution(this))

  override protected def stringArgs: Iterator[Any] = Iterator(buckets, spreadBy, order, tasks)

  override protected def doExecute(): RDD[InternalRow] = {
    write.requireRunning()
    child.execute()
  }

  override protected def withNewChildInternal(newChild: SparkPlan): ArrangeBucketsExec =
    copy(child = newChild)
}
