package org.apache.spark.sql.execution.bucketing.exec.scan

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{InternalRow, TableIdentifier}
import org.apache.spark.sql.catalyst.bucketing.Interop
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.{FileSourceScanLike, SparkPlan}
import org.apache.spark.sql.execution.bucketing.spark.Plans
import org.apache.spark.sql.execution.datasources.HadoopFsRelation
import org.apache.spark.sql.execution.metric._
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.util.collection.BitSet

/**
 * Reads a table as `read.count` buckets or as slices of those, whatever counts its directories have.
 * This is no `FileSourceScanExec`, so that a plug-in that replaces those cannot drop the layout.
 */
case class BucketedScanExec(
    @transient relation: HadoopFsRelation,
    output: Seq[Attribute],
    requiredSchema: StructType,
    partitionFilters: Seq[Expression],
    dataFilters: Seq[Expression],
    tableIdentifier: Option[TableIdentifier],
    @transient read: BucketRead,
    @transient decision: ScanDecision.Bucketed)
    extends FileSourceScanLike {

  private[bucketing] val taskFiles: TaskFiles = new TaskFiles

  // The name is all that the SQL tab shows in the scan's box. A copy on an executor has no decision.
  override val nodeName: String =
    s"BucketedScan $relation ${tableIdentifier.fold("")(_.unquotedString)}" +
      Option(decision).fold("")(_.table.layout.map(" (" + _.withOrderPrefix(0) + ")").orElse(""))

  override lazy val metrics: Map[String, SQLMetric] = driverMetrics ++
    Map("numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows")) ++
    Option.when(supportsColumnar)(
      "scanTime" -> SQLMetrics.createTimingMetric(sparkContext, "scan time")) ++
    (if (read.shuffled.isEmpty) Map.empty else shuffleMetrics)

  private def shuffleMetrics: Map[String, SQLMetric] =
    SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(sparkContext) ++
      SQLShuffleReadMetricsReporter.createShuffleReadMetrics(sparkContext)

  override def disableBucketedScan: Boolean = true
  override def optionalBucketSet: Option[BitSet] = None
  override def optionalNumCoalescedBuckets: Option[Int] = None
  override def getStream: Option[SparkDataStream] = None

  override lazy val outputPartitioning: Partitioning =
    read.partitioning(Plans.output(this))

  override lazy val outputOrdering: Seq[SortOrder] =
    Interop.seq(read.layout.ordering(Plans.output(this)))

  override lazy val supportsColumnar: Boolean =
    read.shuffled.isEmpty && BucketedScans.readsBatches(this)

  override def vectorTypes: Option[Seq[String]] = BucketedScans.vectorTypes(this, super.vectorTypes)

  @transient private lazy val scans: BucketedScans = {
    val files = dynamicallySelectedPartitions.toPartitionArray
    sendDriverMetrics()
    new BucketedScans(this, files, pushedDownFilters)
  }

  override protected def doExecute(): RDD[InternalRow] = scans.rows()
  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = scans.batches()
  override def inputRDDs(): Seq[RDD[InternalRow]] = Seq(execute())
  override protected[sql] def cleanupResources(): Unit = taskFiles.finish()

  def withRead(newRead: BucketRead, newDecision: ScanDecision.Bucketed): BucketedScanExec =
    copy(read = newRead, decision = newDecision)

  override def doCanonicalize(): BucketedScanExec = copy(
    output = output.map(QueryPlan.normalizeExpressions(_, output)),
    partitionFilters = QueryPlan.normalizePredicates(
      partitionFilters.filterNot(_ == DynamicPruningExpression(Literal.TrueLiteral)),
      output),
    dataFilters = QueryPlan.normalizePredicates(dataFilters, output),
    tableIdentifier = None,
    decision = ScanDecision.Bucketed.UNEXPLAINED
  )
}

object BucketedScanExec {

  /**
   * Whether the plan's stage checks files as it reads them. It must then be read to its end even
   * where no row can match, since a stray row might have matched in another task.
   */
  def checksFilesIn(plan: SparkPlan): Boolean = Plans.existsInStage(
    plan,
    {
      case scan: BucketedScanExec => !scan.read.isProven
      case _ => false
    })

  /** Reads the files, columns and filters of one of stock's scans in buckets. */
  def of(
      scan: FileSourceScanLike,
      read: BucketRead,
      decision: ScanDecision.Bucketed): BucketedScanExec = BucketedScanExec(
    relation = scan.relation,
    output = scan.output,
    requiredSchema = scan.requiredSchema,
    partitionFilters = scan.partitionFilters,
    dataFilters = scan.dataFilters,
    tableIdentifier = scan.tableIdentifier,
    read = read,
    decision = decision
  )
}
