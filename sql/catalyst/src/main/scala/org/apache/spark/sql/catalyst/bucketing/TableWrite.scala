package org.apache.spark.sql.catalyst.bucketing

import org.apache.spark.sql.catalyst.analysis.AnalysisContext
import org.apache.spark.sql.catalyst.catalog.CatalogTable
import org.apache.spark.sql.catalyst.plans.logical.{AnalysisOnlyCommand, LogicalPlan}

/** A write that stock Spark has only for V2 tables. It runs as one of Spark's V1 commands. */
case class TableWrite(
    table: CatalogTable,
    mode: TableWriteMode,
    byName: Boolean,
    writeOptions: Map[String, String],
    query: LogicalPlan,
    isAnalyzed: Boolean = false)
    extends AnalysisOnlyCommand {

  override def childrenToAnalyze: Seq[LogicalPlan] = Seq(query)
  override def markAsAnalyzed(context: AnalysisContext): LogicalPlan = copy(isAnalyzed = true)
  override protected def stringArgs: Iterator[Any] = Iterator(table.identifier, mode)

  override protected def withNewChildrenInternal(children: IndexedSeq[LogicalPlan]): TableWrite =
    copy(query = children.head)
}
