package org.apache.spark.sql.execution.bucketing.statement.command

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.catalyst.bucketing.{Interop, TableFunctionCall}
import org.apache.spark.sql.catalyst.expressions.{Attribute, UnsafeProjection}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.execution.{LeafExecNode, SparkPlan, SparkStrategy}

/** Works out the rows of one of our table functions on the driver, when they are first needed. */
case class TableFunctionExec(output: Seq[Attribute], @transient call: TableFunctionCall)
    extends LeafExecNode {

  @transient private lazy val rows: Seq[InternalRow] = {
    val toCatalyst = CatalystTypeConverters.createToCatalystConverter(schema)
    val toUnsafe = UnsafeProjection.create(schema)
    Interop
      .seq(session.withActive(TableFunctions.rows(session, call)))
      .map(row => toUnsafe(toCatalyst(row).asInstanceOf[InternalRow]).copy())
  }

  override protected def doExecute(): RDD[InternalRow] = sparkContext.parallelize(rows, 1)

  override protected def stringArgs: Iterator[Any] =
    Iterator(call.function.sqlName, call.argument, output)
}

object TableFunctionStrategy extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case call: TableFunctionCall => TableFunctionExec(call.output, call) :: Nil
    case _ => Nil
  }
}
