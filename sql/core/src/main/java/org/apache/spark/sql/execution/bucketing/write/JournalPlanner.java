package org.apache.spark.sql.execution.bucketing.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.Sets;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.LayoutLabel;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.catalog.CatalogEntries;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;
import org.apache.spark.sql.execution.bucketing.write.Journal.Kind;
import org.apache.spark.sql.execution.bucketing.write.Journal.Step;
import org.apache.spark.sql.execution.bucketing.write.WriteIntent.Mode;

/** Decides, under the table's lock, what a write does to each directory as it is by then. */
final class JournalPlanner {
  private final WriteIntent intent;
  private final StagedFiles staged;
  private final Destination destination;
  private final Optional<CatalogTable> table;
  private final Map<String, CatalogTablePartition> partitions;

  JournalPlanner(WriteIntent intent, StagedFiles staged, TableState state) {
    this.intent = intent;
    this.staged = staged;
    this.destination = intent.destination();
    this.table = state.table();
    this.partitions = state.partitions();
  }

  Journal plan() throws IOException {
    if (table.isPresent() && !new Path(table.get().location()).equals(destination.root())) {
      throw conflict(destination.root(), "it moved the table");
    }
    if (table.isPresent() && !takesOurFiles(table.get(), intent.table().orElseThrow())) {
      throw conflict(destination.root(), "it changed the table's columns, format or options");
    }
    Set<String> names = new TreeSet<>(staged.partitions());
    if (intent.mode() == Mode.OVERWRITE_MATCHING) {
      partitions.keySet().stream().filter(this::hasNamedValues).forEach(names::add);
      names.addAll(destination.walk(destination.root(), intent.named()).keySet());
    }
    Set<Path> directories = new HashSet<>();
    for (String name : names) {
      Path directory = destination.directory(name, partitions);
      if (!directories.add(directory) && intent.mode() != Mode.APPEND) {
        throw unsupported(directory, "two partitions share that directory");
      }
    }
    List<Step> steps = new ArrayList<>(Parallel.map(List.copyOf(names), this::step));
    if (!intent.mode().replacesTable()) {
      return new Journal(null, steps);
    }
    boolean keepsFiles = intent.mode() == Mode.REPLACE_TABLE_AND_WRITTEN;
    if (keepsFiles) {
      steps.addAll(takenOver());
    }
    return new Journal(
        new Replacement(TableDefinition.of(intent.table().orElseThrow()), keepsFiles), steps);
  }

  /** Merely altering an entry can add options to it, so they count only if the table is new. */
  private static boolean takesOurFiles(CatalogTable now, CatalogTable planned) {
    return CatalogEntries.takesFilesOf(now, planned)
        && (now.createTime() == planned.createTime()
            || now.storage().properties().equals(planned.storage().properties()));
  }

  /** Steps that only enter the directories without new rows as the new table's partitions. */
  private List<Step> takenOver() throws IOException {
    CatalogTable old = destination.table().orElseThrow();
    Map<String, CatalogTablePartition> known =
        destination.liesIn(old) ? destination.current().partitions(Map.of()) : Map.of();
    List<Step> steps = new ArrayList<>();
    for (String name :
        Sets.difference(
            destination.walk(destination.root(), Map.of()).keySet(), staged.partitions())) {
      Optional<BucketLayout> label =
          known.containsKey(name)
              ? TableLayouts.orNone(() -> PartitionEntries.label(old, name, known))
              : Optional.empty();
      steps.add(
          new Step(
              name,
              Kind.EDIT,
              Set.of(),
              staged.folderOf(name),
              List.of(),
              LayoutLabel.format(label)));
    }
    return steps;
  }

  private boolean hasNamedValues(String partition) {
    return destination.valuesOf(partition).entrySet().containsAll(intent.named().entrySet());
  }

  private Step step(String name) throws IOException {
    Path directory = destination.directory(name, partitions);
    Set<FileVersion> present = FileVersion.allOf(destination.list(directory));
    Set<FileVersion> read =
        intent.read().map(files -> files.getOrDefault(name, Set.of())).orElse(present);
    boolean overwrites = intent.mode() != Mode.APPEND && intent.mode() != Mode.REWRITE;
    if (overwrites ? !present.equals(read) : !present.containsAll(read)) {
      throw conflict(directory, "the files that the statement read are no longer the ones there");
    }
    Set<FileVersion> retired = intent.mode() == Mode.APPEND ? Set.of() : read;
    Optional<BucketLayout> label = staged.layoutOf(name);
    if (present.size() > retired.size()) {
      requireTableFormat(name, directory);
      Optional<BucketLayout> old =
          table.map(t -> PartitionEntries.label(t, name, partitions)).orElse(label);
      label = staged.namesIn(name).isEmpty() || old.equals(label) ? old : Optional.empty();
    }
    Kind kind = overwrites ? Kind.REPLACE : Kind.EDIT;
    return new Step(
        name,
        staged.partitions().contains(name) ? kind : Kind.DROP,
        retired,
        staged.folderOf(name),
        staged.namesIn(name),
        LayoutLabel.format(label));
  }

  private void requireTableFormat(String name, Path directory) {
    CatalogTablePartition partition = partitions.get(name);
    if (partition != null && !PartitionEntries.hasTableFormat(table.orElseThrow(), partition)) {
      throw unsupported(
          directory, "its files have another format or other delimiters than the table's");
    }
  }

  private static RuntimeException conflict(Path path, String reason) {
    return BucketError.BUCKET_WRITE_CONFLICT.failure(
        Map.of("path", path.toString(), "reason", reason));
  }

  private static RuntimeException unsupported(Path path, String reason) {
    return BucketError.BUCKET_WRITE_UNSUPPORTED.failure(
        Map.of("path", path.toString(), "reason", reason));
  }
}
