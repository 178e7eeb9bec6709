package org.apache.spark.sql.execution.bucketing.write;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.brigade.publish.Chores;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.listing.SerDeFormats;
import org.apache.spark.sql.execution.bucketing.publish.Destination;
import org.apache.spark.sql.execution.bucketing.publish.TableWriter;
import org.apache.spark.sql.execution.command.CommandUtils;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import scala.collection.immutable.Seq;

/**
 * Runs a V1 write to a bucketed table: stages its files in a folder of its own, and only then takes
 * the table's lock to publish them. A write that fails before that leaves the table as it was.
 */
public final class BucketedInsert {
  private BucketedInsert() {}

  public static boolean handles(V1WriteCommand command) {
    return command.query() instanceof ArrangeBuckets;
  }

  public static Seq<Row> run(V1WriteCommand command, SparkPlan query, Configuration hadoopConf)
      throws IOException {
    WriteIntent intent = ((ArrangeBuckets) command.query()).intent();
    Destination destination = intent.destination();
    if (isSkipped(command, intent)) {
      return Interop.emptySeq();
    }
    DirectUploads.refuseReplacingCommitter(intent, hadoopConf);
    intent.running().set(true);
    TableWriter.Manner manner =
        command instanceof SerDeInsert ? TableWriter.Manner.HIVE : TableWriter.Manner.NATIVE;
    try (TableWriter table = TableWriter.open(destination, manner)) {
      StagedFiles staged =
          stage(command, new FormatWriter(command, intent, hadoopConf), table, query);
      boolean marksSuccess =
          command instanceof InsertIntoHadoopFsRelationCommand && staged.marksSuccess();
      if (intent.mode().replacesTable()) {
        Rehearsal.ofPartitions(destination, intent.table().orElseThrow(), staged.partitions());
      }
      WritePlanner planner = new WritePlanner(intent, staged, table);
      table.publish(
          () -> isSkipped(command, intent) ? Optional.empty() : Optional.of(planner.plan()));
      // A write that is in the table must not report a failure, or it would be run again.
      if (command instanceof SerDeInsert serDe) {
        Chores.attempt(
            () ->
                SerDeFormats.load()
                    .fireInsertEvents(
                        destination.session(),
                        serDe.table(),
                        Maps.toMap(staged.partitions(), staged::namesIn)));
      }
      if (marksSuccess) {
        Chores.attempt(() -> markSuccess(destination));
      }
    } finally {
      Chores.attempt(() -> refresh(command, destination));
    }
    Chores.attempt(
        () ->
            destination
                .table()
                .ifPresent(t -> CommandUtils.updateTableStats(destination.session(), t)));
    return Interop.emptySeq();
  }

  private static StagedFiles stage(
      V1WriteCommand command, FormatWriter writer, TableWriter table, SparkPlan query)
      throws IOException {
    WriteIntent intent = ((ArrangeBuckets) command.query()).intent();
    StagedFiles staged = new StagedFiles(writer, intent, table);
    staged.write(query);
    Optional<WriteProof> unproven = writer.proof().filter(WriteProof::needsReadBack);
    if (unproven.isPresent()) {
      new ReadBack(writer, unproven.get(), intent, staged).run();
    }
    if (RoundTrip.isNeeded(intent, command.fileFormat())) {
      RoundTrip.require(command, intent, staged);
    }
    new Placeholders(writer, intent, staged).fillEmptyBuckets();
    return staged;
  }

  private static boolean isSkipped(V1WriteCommand command, WriteIntent intent) {
    boolean onlyIfAbsent =
        command instanceof SerDeInsert serDe
            ? serDe.ifPartitionNotExists()
            : ((InsertIntoHadoopFsRelationCommand) command).ifPartitionNotExists();
    return onlyIfAbsent && !intent.destination().partitions(intent.named()).isEmpty();
  }

  private static void markSuccess(Destination destination) throws IOException {
    destination
        .fileSystem()
        .create(new Path(destination.root(), FileOutputCommitter.SUCCEEDED_FILE_NAME))
        .close();
  }

  /** Also after a failure, since this write may have finished another's. */
  private static void refresh(V1WriteCommand command, Destination destination) throws IOException {
    SparkSession session = destination.session();
    destination.identifier().ifPresent(destination.catalog()::refreshTable);
    if (command instanceof InsertIntoHadoopFsRelationCommand insert) {
      Interop.optional(insert.fileIndex()).ifPresent(FileIndex::refresh);
      session
          .sharedState()
          .cacheManager()
          .recacheByPath(session, destination.root(), destination.fileSystem());
    } else {
      CommandUtils.uncacheTableOrView(session, destination.identifier().orElseThrow());
    }
  }
}
