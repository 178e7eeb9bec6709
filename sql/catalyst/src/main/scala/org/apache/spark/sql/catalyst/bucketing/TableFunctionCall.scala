package org.apache.spark.sql.catalyst.bucketing

import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan

/**
 * A call of one of our table functions. If its argument names a table, Spark resolves that as its
 * child.
 */
case class TableFunctionCall(
    function: BucketTableFunction,
    argument: String,
    output: Seq[Attribute],
    children: Seq[LogicalPlan])
    extends LogicalPlan
    with MultiInstanceRelation {

  override def producedAttributes: AttributeSet = outputSet

  // Keeps the optimizer from pruning the table's columns with a projection.
  override def references: AttributeSet = inputSet

  override def newInstance(): LogicalPlan = copy(output = output.map(_.newInstance()))

  override protected def withNewChildrenInternal(
      newChildren: IndexedSeq[LogicalPlan]): LogicalPlan = copy(children = newChildren)
}
