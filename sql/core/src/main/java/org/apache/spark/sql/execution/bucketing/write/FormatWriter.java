package org.apache.spark.sql.execution.bucketing.write;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.WriteId;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.datasources.FileFormatWriter;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.WriteJobStatsTracker;
import org.apache.spark.sql.execution.datasources.WriterBucketSpec;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Runs stock's writer for one write, through the configured commit protocol. */
final class FormatWriter {
  private static final String PARQUET_DICTIONARY = "parquet.enable.dictionary";

  private final V1WriteCommand command;
  private final WriteIntent intent;
  private final Configuration hadoopConf;
  private final String writeId;

  FormatWriter(V1WriteCommand command, WriteIntent intent, Configuration hadoopConf) {
    this.command = command;
    this.intent = intent;
    this.hadoopConf = hadoopConf;
    this.writeId =
        intent
            .layout()
            .map(layout -> WriteId.create(layout, ZoneId.systemDefault()))
            .orElseGet(() -> UUID.randomUUID().toString());
    intent.layout().ifPresent(this::dropDictionaryOfKey);
  }

  String writeId() {
    return writeId;
  }

  /**
   * Writes the query's rows into partition directories below a root, and tells in how many files.
   */
  long writeRows(SparkPlan query, Path root) {
    int namedInQuery = command.partitionColumns().size() - intent.dynamicColumns();
    Optional<WriterBucketSpec> buckets = intent.layout().map(layout -> bucketSpec(layout, query));
    run(
        new WriteBucketsExec(Interop.option(buckets), query),
        Destination.below(
            root, namedInQuery == 0 ? intent.destination().nameOf(intent.named()) : ""),
        command.outputColumns(),
        command.partitionColumns(),
        List.of(command.basicWriteJobStatsTracker(hadoopConf)));
    return command.metrics().apply("numFiles").value();
  }

  /** Writes one file without rows into a directory. */
  void writeNothing(Path directory) {
    List<Attribute> partitionColumns = Interop.list(command.partitionColumns());
    Seq<Attribute> dataColumns =
        Interop.seq(
            Interop.list(command.outputColumns()).stream()
                .filter(column -> Trees.indexOf(partitionColumns, column).isEmpty())
                .toList());
    SparkPlan nothing = new LocalTableScanExec(dataColumns, Interop.emptySeq(), Option.empty());
    run(
        new WriteBucketsExec(Option.empty(), nothing),
        directory,
        dataColumns,
        Interop.emptySeq(),
        List.of());
  }

  private WriterBucketSpec bucketSpec(BucketLayout layout, SparkPlan query) {
    RowLayout row = ArrangeBucketedWrites.rowLayout(command, intent);
    boolean oneFileATask =
        intent.dynamicColumns() == 0
            && row.placement(Interop.list(query.output()), layout.count())
                .isGuaranteedBy(query.outputPartitioning());
    return new WriterBucketSpec(
        row.placement(Interop.list(command.outputColumns()), layout.count()).bucket(),
        new BucketFiles(layout, oneFileATask));
  }

  /**
   * Keys are many, and sorted numbers compress well as they are. A dictionary of them would fill up
   * and be given up, at a cost in time and space.
   */
  private void dropDictionaryOfKey(BucketLayout layout) {
    String key = layout.keyNames().get(0);
    if (layout.keys().size() == 1
        && layout.sortNames().indexOf(key) == 0
        && LayoutColumns.keyTypes(layout, intent.schema()).get(0) instanceof IntegralType
        && hadoopConf.get(PARQUET_DICTIONARY) == null) {
      hadoopConf.setIfUnset(PARQUET_DICTIONARY + "#" + key, "false");
    }
  }

  private void run(
      SparkPlan plan,
      Path output,
      Seq<Attribute> columns,
      Seq<Attribute> partitionColumns,
      List<WriteJobStatsTracker> trackers) {
    SparkSession session = intent.destination().session();
    FileFormatWriter.write(
        session,
        plan,
        command.fileFormat(),
        FileCommitProtocol.instantiate(
            session.sessionState().conf().fileCommitProtocolClass(),
            writeId,
            output.toString(),
            false),
        new FileFormatWriter.OutputSpec(output.toString(), Interop.scalaMap(Map.of()), columns),
        hadoopConf,
        partitionColumns,
        Option.empty(),
        Interop.seq(trackers),
        command.options(),
        Math.max(0, partitionColumns.size() - intent.dynamicColumns()));
  }
}
