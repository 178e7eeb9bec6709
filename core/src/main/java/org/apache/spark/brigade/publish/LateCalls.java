package org.apache.spark.brigade.publish;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.brigade.BucketLayout;

/**
 * Makes up for calls to the catalog during which the lock was lost. A metastore has no conditional
 * update, so such a call may have landed on top of a later write.
 */
final class LateCalls {
  private final Workspace workspace;
  private final Catalog catalog;
  private final List<Suspect> suspects = new ArrayList<>();

  /** A journal, with the writer whose it is. */
  record Suspect(String owner, Journal journal) {}

  LateCalls(Workspace workspace, Catalog catalog) {
    this.workspace = workspace;
    this.catalog = catalog;
  }

  /** Makes a call on behalf of a journal, and throws unless the lock was held all through it. */
  void watch(Suspect journal, Chores.Chore call) throws IOException {
    workspace.requireLock();
    suspects.add(journal);
    try {
      call.run();
    } finally {
      workspace.requireLock();
      suspects.remove(suspects.size() - 1);
    }
  }

  /** Under the lock again: takes back any label or drop that such a call may have made. */
  void mend() throws IOException {
    for (Suspect suspect : List.copyOf(suspects)) {
      // While the journal is in force, no later write has touched its directories.
      if (!workspace.storage().exists(Journal.path(workspace.path(suspect.owner)))) {
        mend(suspect);
      }
      suspects.remove(0);
    }
  }

  private void mend(Suspect suspect) throws IOException {
    Journal journal = suspect.journal;
    Catalog.Entries entries = catalog.read(journal.partitions());
    FileMoves files = FileMoves.list(workspace, workspace.folder(), journal.steps());
    Map<Partition, Optional<BucketLayout>> doubtful = new TreeMap<>();
    Map<Partition, Optional<BucketLayout>> dropped = new TreeMap<>();
    for (Step step : journal.steps()) {
      Set<FileVersion> present = files.presentIn(step);
      boolean asLeft =
          step.withoutAdded(present).isEmpty()
              && entries.label(step.partition()).equals(step.layout());
      if (step.entry() == Step.Entry.NONE || FileVersion.filesOf(present).isEmpty() || asLeft) {
        continue;
      }
      doubtful.put(step.partition(), Optional.empty());
      boolean mayDrop = step.entry() == Step.Entry.DROP || step.entry() == Step.Entry.ADD;
      if (mayDrop && step.location() == null && entries.directory(step.partition()).isEmpty()) {
        dropped.put(step.partition(), Optional.empty());
      }
    }
    watch(suspect, () -> entries.withdraw(doubtful));
    watch(suspect, () -> entries.add(dropped));
  }
}
