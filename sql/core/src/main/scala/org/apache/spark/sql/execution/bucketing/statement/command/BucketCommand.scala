package org.apache.spark.sql.execution.bucketing.statement.command

import org.apache.spark.sql.{classic, Row, SparkSession}
import org.apache.spark.sql.catalyst.bucketing.Interop
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.execution.command.UnaryRunnableCommand

/** One of our statements, on the table or database that Spark resolves as its child. */
case class BucketCommand(
    statement: BucketStatement,
    override val output: Seq[Attribute],
    child: LogicalPlan)
    extends UnaryRunnableCommand {

  override def run(session: SparkSession): Seq[Row] =
    Interop.seq(statement.run(session.asInstanceOf[classic.SparkSession], child))

  override protected def withNewChildInternal(newChild: LogicalPlan): BucketCommand =
    copy(child = newChild)
}
