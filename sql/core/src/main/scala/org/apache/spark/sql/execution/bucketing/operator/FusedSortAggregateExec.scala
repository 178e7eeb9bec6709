package org.apache.spark.sql.execution.bucketing.operator

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.bucketing.Interop
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan}
import org.apache.spark.sql.execution.aggregate.{BaseAggregateExec, SortAggregateExec}
import org.apache.spark.sql.execution.metric.SQLMetric

/**
 * Aggregates each run of equal keys, in one pass and constant memory. That is the whole aggregate
 * where groups come one after another, and otherwise a partial one that spares hash lookups.
 */
case class FusedSortAggregateExec(
    requiredChildDistributionExpressions: Option[Seq[Expression]],
    groupingExpressions: Seq[NamedExpression],
    aggregateExpressions: Seq[AggregateExpression],
    aggregateAttributes: Seq[Attribute],
    resultExpressions: Seq[NamedExpression],
    child: SparkPlan)
    extends BaseAggregateExec
    with CodegenSupport {

  @transient private lazy val stock: SortAggregateExec = toSortAggregate

  @transient private var code: SortAggregateCode = _

  override lazy val metrics: Map[String, SQLMetric] = stock.metrics
  override def isStreaming: Boolean = false
  override def numShufflePartitions: Option[Int] = None
  override def initialInputBufferOffset: Int = 0

  override def allAttributes: AttributeSeq =
    child.output ++ aggregateBufferAttributes ++ aggregateAttributes

  override def inputRDDs(): Seq[RDD[InternalRow]] = child.asInstanceOf[CodegenSupport].inputRDDs()

  override protected def doProduce(ctx: CodegenContext): String = {
    code = new SortAggregateCode(this, ctx)
    code.produce()
  }

  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String =
    code.consume(Interop.list(input))

  override protected def doExecute(): RDD[InternalRow] = stock.execute()

  override protected def withNewChildInternal(newChild: SparkPlan): FusedSortAggregateExec =
    copy(child = newChild)
}
