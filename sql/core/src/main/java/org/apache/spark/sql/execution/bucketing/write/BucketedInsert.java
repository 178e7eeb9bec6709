package org.apache.spark.sql.execution.bucketing.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.CommandUtils;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/**
 * Runs a V1 write to a bucketed table: stages its files in a folder of its own, and only then takes
 * the table's lock to publish them. A write that fails before that leaves the table as it was.
 */
public final class BucketedInsert {
  private static final Logger LOG = LoggerFactory.getLogger(BucketedInsert.class);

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
    try (Workspace workspace = Workspace.open(destination)) {
      FormatWriter writer = new FormatWriter(command, intent, hadoopConf);
      StagedFiles staged = new StagedFiles(writer, intent, workspace.folder());
      staged.write(query);
      Optional<WriteProof> unproven = writer.proof().filter(WriteProof::needsReadBack);
      if (unproven.isPresent()) {
        new ReadBack(writer, unproven.get(), intent, staged).run();
      }
      staged.fillEmptyBuckets();
      boolean marksSuccess =
          command instanceof InsertIntoHadoopFsRelationCommand && staged.hasSuccessMarker();

      Publisher publisher = new Publisher(destination, workspace);
      publisher.lock();
      if (!isSkipped(command, intent)) {
        TableState state = stateFor(intent, staged);
        publisher.publish(new JournalPlanner(intent, staged, state).plan(), state);
      }
      if (marksSuccess) {
        afterCommit(destination, () -> markSuccess(destination));
      }
    } finally {
      afterCommit(destination, () -> refresh(command, destination));
    }
    afterCommit(
        destination,
        () ->
            destination
                .table()
                .ifPresent(t -> CommandUtils.updateTableStats(destination.session(), t)));
    return Interop.emptySeq();
  }

  /** A table that is being replaced has no say in the files of the new one. */
  private static TableState stateFor(WriteIntent intent, StagedFiles staged) {
    if (intent.mode().replacesTable()) {
      return new TableState(Optional.empty(), Map.of());
    }
    List<String> touched = new ArrayList<>(staged.partitions());
    if (intent.mode() == WriteIntent.Mode.OVERWRITE_MATCHING) {
      touched.add(intent.destination().nameOf(intent.named()));
    }
    TableState state = TableState.read(intent.destination(), touched);
    return InvalidLabels.remove(intent, state, staged.partitions())
        ? TableState.read(intent.destination(), touched)
        : state;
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

  private interface Chore {
    void run() throws IOException;
  }

  /** A write that is in the table must not report a failure, or it would be run again. */
  private static void afterCommit(Destination destination, Chore chore) {
    try {
      chore.run();
    } catch (Exception e) {
      LOG.warn("Cannot tidy up after a write to {}", destination.root(), e);
    }
  }
}
