package org.apache.spark.sql.execution.bucketing.operator

import scala.jdk.CollectionConverters._

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.bucketing.Interop
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.bucketing.scan.BatchSelection
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Stands in for a filter and a projection of columns, on batches. */
case class BatchFilterExec(
    conditions: Seq[Expression],
    columns: Seq[Integer],
    output: Seq[Attribute],
    override val outputPartitioning: Partitioning,
    override val outputOrdering: Seq[SortOrder],
    child: SparkPlan)
    extends UnaryExecNode {

  override def supportsColumnar: Boolean = true
  override def producedAttributes: AttributeSet = outputSet
  override def allAttributes: AttributeSeq = child.output ++ output
  override protected def stringArgs: Iterator[Any] = Iterator(conditions, output)

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val bound = Interop.list(BindReferences.bindReferences(conditions, child.output))
    val selection = new BatchSelection(child.schema, bound, Interop.list(columns))
    child.executeColumnar().mapPartitionsInternal(batches => selection(batches.asJava).asScala)
  }

  override protected def doExecute(): RDD[InternalRow] =
    throw SparkException.internalError(s"$nodeName gives only batches")

  override protected def withNewChildInternal(newChild: SparkPlan): BatchFilterExec =
    copy(child = newChild)
}
