package org.apache.spark.sql.execution.bucketing.write;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a table's files and labels under its lock, and finishes what others have left half done.
 */
public final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  private final Destination destination;
  private final Workspace workspace;

  Publisher(Destination destination, Workspace workspace) {
    this.destination = destination;
    this.workspace = workspace;
  }

  /** Runs an action on the table as it is once no write of ours is being published. */
  public static <T> T exclusively(Destination destination, Parallel.Call<CatalogTable, T> action)
      throws IOException {
    try (Workspace workspace = Workspace.open(destination)) {
      new Publisher(destination, workspace).lock();
      return action.apply(destination.table().orElseThrow());
    }
  }

  void lock() throws IOException {
    workspace.lock();
    for (Path folder : workspace.folders()) {
      Optional<Journal> unfinished = Journal.read(destination.fileSystem(), folder);
      if (unfinished.isPresent()) {
        LOG.warn("Finishing the write that was interrupted in {}", folder);
        finish(folder, unfinished.get());
      }
    }
    workspace.removeLeftovers();
  }

  /** Commits a write and carries it out. After the commit, one failure is met by trying again. */
  void publish(Journal journal, TableState state) throws IOException {
    FileSystem fs = destination.fileSystem();
    workspace.requireLock();
    try {
      journal.commit(fs, workspace.folder());
    } catch (IOException e) {
      // A rename may take effect and still report a failure.
      if (!fs.exists(Journal.path(workspace.folder()))) {
        throw e;
      }
    }
    try {
      if (journal.replacement() == null) {
        finish(destination, workspace.folder(), journal, state);
      } else {
        finish(workspace.folder(), journal);
      }
    } catch (Exception first) {
      LOG.warn("Publishing {} failed; trying once more", workspace.folder(), first);
      try {
        lock();
      } catch (Exception second) {
        second.addSuppressed(first);
        throw BucketError.BUCKET_PUBLISH_INCOMPLETE.failure(
            Map.of("path", destination.root().toString()), second);
      }
      requirePublished(journal, first);
    }
  }

  /**
   * Without a journal the write was finished, unless someone deleted the table's whole directory.
   */
  private void requirePublished(Journal journal, Exception cause) throws IOException {
    Map<String, CatalogTablePartition> partitions =
        TableState.read(destination, journal.partitions()).partitions();
    for (Journal.Step step : journal.steps()) {
      Path directory = destination.directory(step.partition(), partitions);
      List<String> present =
          Lists.transform(destination.list(directory), file -> file.getPath().getName());
      if (!Set.copyOf(present).containsAll(step.added())) {
        throw BucketError.BUCKET_WRITE_CONFLICT.failure(
            Map.of("path", directory.toString(), "reason", "it deleted the new files"), cause);
      }
    }
  }

  private void finish(Path folder, Journal journal) throws IOException {
    Replacement replacement = journal.replacement();
    if (replacement != null) {
      replacement.carryOut(destination, folder);
    }
    Destination current = destination.current();
    finish(current, folder, journal, TableState.read(current, journal.partitions()));
  }

  private void finish(Destination target, Path folder, Journal journal, TableState state)
      throws IOException {
    Optional<Labels> labels =
        state.table().map(table -> new Labels(target, table, state.partitions(), journal.steps()));
    labels.ifPresent(Labels::unlabel);
    new FileMoves(target, folder, state.partitions()).apply(journal.steps());
    workspace.requireLock();
    labels.ifPresent(Labels::label);
    FileSystem fs = destination.fileSystem();
    if (!fs.delete(Journal.path(folder), false)) {
      throw new IOException("Cannot delete " + Journal.path(folder));
    }
    fs.delete(folder, true);
  }
}
