package org.apache.spark.sql.execution.bucketing.statement.change

import org.apache.spark.sql.{classic, Row, SparkSession}
import org.apache.spark.sql.catalyst.bucketing.{ChangeRows, RowChanges, TableWrite}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.command.{ExecutedCommandExec, LeafRunnableCommand}
import org.apache.spark.sql.execution.metric.SQLMetric

/** Runs DELETE, UPDATE or MERGE on a bucketed table. */
case class ChangeRowsCommand(changes: RowChanges) extends LeafRunnableCommand {
  override def innerChildren: Seq[QueryPlan[_]] = Seq(changes)
  override lazy val metrics: Map[String, SQLMetric] = ChangeMetrics.create()

  override def run(session: SparkSession): Seq[Row] = {
    RowChanger.run(session.asInstanceOf[classic.SparkSession], changes, new ChangeMetrics(metrics))
    Nil
  }
}

/** Runs `writeTo` or CREATE OR REPLACE TABLE on a bucketed table. */
case class TableWriteCommand(write: TableWrite) extends LeafRunnableCommand {
  override def innerChildren: Seq[QueryPlan[_]] = Seq(write)

  override def run(session: SparkSession): Seq[Row] = {
    TableWrites.run(session.asInstanceOf[classic.SparkSession], write)
    Nil
  }
}

object ChangeStrategy extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case ChangeRows(changes) => ExecutedCommandExec(ChangeRowsCommand(changes)) :: Nil
    case write: TableWrite => ExecutedCommandExec(TableWriteCommand(write)) :: Nil
    case _ => Nil
  }
}
