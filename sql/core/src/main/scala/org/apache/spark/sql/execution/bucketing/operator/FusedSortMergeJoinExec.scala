package org.apache.spark.sql.execution.bucketing.operator

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.bucketing.Interop
import org.apache.spark.sql.catalyst.expressions.{AttributeSet, Expression, SortOrder}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildSide}
import org.apache.spark.sql.catalyst.plans.{JoinType, LeftExistence}
import org.apache.spark.sql.execution.{CodegenSupport, ColumnarToRowExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.joins.{ShuffledJoin, SortMergeJoinExec}
import org.apache.spark.sql.execution.metric.SQLMetric

/** A merge join that shares its generated code with the side that it streams. */
case class FusedSortMergeJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    buffers: BuildSide,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan)
    extends ShuffledJoin {

  @transient private lazy val stock: SortMergeJoinExec =
    SortMergeJoinExec(leftKeys, rightKeys, joinType, condition, asRows(left), asRows(right))

  private def asRows(side: SparkPlan): SparkPlan =
    if (side.supportsColumnar) ColumnarToRowExec(side) else side

  @transient private var code: MergeJoinCode = _

  /** Generated code to run while the buffered row's values are still valid, but no longer needed. */
  private[operator] var endOfMatch: String = ""

  def streamed: SparkPlan = if (buffers == BuildLeft) right else left
  def buffered: SparkPlan = if (buffers == BuildLeft) left else right
  def streamedKeys: Seq[Expression] = if (buffers == BuildLeft) rightKeys else leftKeys
  def bufferedKeys: Seq[Expression] = if (buffers == BuildLeft) leftKeys else rightKeys

  val buffersBatches: Boolean = buffered.supportsColumnar

  def bufferedColumnsInUse: AttributeSet = (parent, joinType) match {
    case (_, LeftExistence(_)) => AttributeSet(condition)
    case (project: ProjectExec, _) => AttributeSet(condition) ++ project.references
    case _ => buffered.outputSet
  }

  def mapSides(ofStreamed: SparkPlan => SparkPlan, ofBuffered: SparkPlan => SparkPlan): SparkPlan =
    withNewChildren(
      if (buffers == BuildLeft) Seq(ofBuffered(left), ofStreamed(right))
      else Seq(ofStreamed(left), ofBuffered(right)))

  override lazy val metrics: Map[String, SQLMetric] = stock.metrics
  override def isSkewJoin: Boolean = false
  override def outputOrdering: Seq[SortOrder] = stock.outputOrdering
  override def requiredChildOrdering: Seq[Seq[SortOrder]] = stock.requiredChildOrdering
  override def needCopyResult: Boolean = true

  override def inputRDDs(): Seq[RDD[InternalRow]] = {
    val inputs = streamed.asInstanceOf[CodegenSupport].inputRDDs()
    val join = id
    val side = if (buffersBatches) buffered.executeColumnar() else buffered.execute()
    val carried = side.asInstanceOf[RDD[AnyRef]]
    inputs.head.zipPartitions(carried)(new SideInput(_, _, join)) +: inputs.tail
  }

  override protected def doProduce(ctx: CodegenContext): String = {
    code = new MergeJoinCode(this, ctx, endOfMatch)
    code.produce()
  }

  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String =
    code.consume(Interop.list(input))

  override protected def doExecute(): RDD[InternalRow] = stock.execute()

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan = copy(left = newLeft, right = newRight)
}
