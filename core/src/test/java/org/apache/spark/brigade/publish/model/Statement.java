package org.apache.spark.brigade.publish.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.publish.FileVersion;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.brigade.publish.Publisher;
import org.apache.spark.brigade.publish.Workspace;
import org.apache.spark.brigade.publish.Write;
import org.apache.spark.brigade.publish.Writers;

/** One statement of a schedule: what it should do to the rows, and how it asks for that. */
final class Statement {
  enum Kind {
    APPEND,
    /** Replaces the partitions that get rows. */
    OVERWRITE,
    /** Also drops the other partitions. */
    OVERWRITE_ALL,
    /** Reads partitions, and overwrites them with their rows and some more. */
    OVERWRITE_FROM_ITSELF,
    REBUCKET,
    TRUNCATE,
    REPLACE_TABLE
  }

  final int id;
  final Kind kind;
  final SortedSet<Partition> partitions;
  final Optional<BucketLayout> layout;
  long began;
  long ended = Long.MAX_VALUE;

  Statement(int id, Kind kind, Collection<Partition> partitions, Optional<BucketLayout> layout) {
    this.id = id;
    this.kind = kind;
    this.partitions = new TreeSet<>(partitions);
    this.layout = layout;
  }

  /** Two rows for each partition, which no other statement has. */
  List<Integer> rowsFor(Partition partition) {
    int first = 100 * id + 2 * partitions.headSet(partition).size();
    return kind == Kind.REBUCKET || kind == Kind.TRUNCATE ? List.of() : List.of(first, first + 1);
  }

  boolean isImpossible() {
    return partitions.contains(World.BAD_NAME) || partitions.contains(World.OTHER_MOUNT);
  }

  /** The table after this statement, had it run alone. */
  Map<Partition, List<Integer>> applyTo(Map<Partition, List<Integer>> before) {
    boolean clears = kind == Kind.OVERWRITE_ALL || kind == Kind.REPLACE_TABLE;
    Map<Partition, List<Integer>> after = new TreeMap<>(clears ? Map.of() : before);
    for (Partition partition : partitions) {
      List<Integer> rows = new ArrayList<>(rowsFor(partition));
      if (kind != Kind.OVERWRITE && kind != Kind.TRUNCATE) {
        rows.addAll(after.getOrDefault(partition, List.of()));
      }
      Collections.sort(rows);
      after.put(partition, rows);
    }
    after.values().removeIf(List::isEmpty);
    return after;
  }

  void run(Actor actor, Writers process) throws IOException {
    World world = actor.world;
    ModelStorage storage = new ModelStorage(actor);
    ModelCatalog catalog = new ModelCatalog(actor);
    began = world.scheduler.millis;
    try (Workspace workspace = Workspace.open(storage, actor, process, World.ROOT)) {
      actor.workspace = workspace;
      List<Write.Change> changes = new ArrayList<>();
      for (Partition partition : partitions) {
        changes.add(stage(storage, workspace.folder(), partition));
      }
      new Publisher(workspace, catalog).publish(() -> Optional.of(write(catalog, changes)));
      ended = world.scheduler.millis;
    } finally {
      actor.workspace = null;
    }
  }

  private Write.Change stage(ModelStorage storage, String folder, Partition partition)
      throws IOException {
    String directory = partition.directoryIn(World.ROOT);
    Optional<Set<FileVersion>> read =
        switch (kind) {
          case REBUCKET -> Optional.of(storage.contents(directory));
          case OVERWRITE_FROM_ITSELF ->
              Optional.of(
                  new LinkedHashSet<>(
                      Reader.list(storage, List.of(partition)).get(directory).stream()
                          .map(file -> file.named(file.name().substring(directory.length() + 1)))
                          .toList()));
          default -> Optional.empty();
        };
    List<Integer> rows = new ArrayList<>(rowsFor(partition));
    for (FileVersion file : read.orElse(Set.of())) {
      rows.addAll(storage.readRows(directory + "/" + file.name()));
    }
    List<String> names = new ArrayList<>();
    for (int bucket = 0; bucket < Math.min(2, rows.size()); bucket++) {
      int parity = bucket;
      names.add("b" + bucket + "-w" + id);
      storage
          .world()
          .putRows(
              folder + "/rows/" + partition + "/" + names.get(bucket),
              IntStream.range(0, rows.size())
                  .filter(i -> i % 2 == parity)
                  .mapToObj(rows::get)
                  .toList(),
              layout);
    }
    Write.Mode mode =
        switch (kind) {
          case APPEND -> Write.Mode.APPEND;
          case REBUCKET -> Write.Mode.REWRITE;
          default -> Write.Mode.OVERWRITE;
        };
    return new Write.Change(partition, mode, "rows/" + partition, names, layout, read);
  }

  private Write write(ModelCatalog catalog, List<Write.Change> staged) throws IOException {
    List<Write.Change> changes = new ArrayList<>(staged);
    Set<Partition> fetched = new TreeSet<>(partitions);
    if (kind == Kind.OVERWRITE_ALL) {
      for (Partition other : catalog.names()) {
        if (fetched.add(other)) {
          changes.add(Write.Change.without(other, Write.Mode.DROP, Optional.empty()));
        }
      }
    }
    if (kind == Kind.OVERWRITE_ALL || kind == Kind.REPLACE_TABLE) {
      changes.add(Write.Change.without(Partition.ROOT, Write.Mode.CLEAR, Optional.empty()));
    }
    Optional<JsonNode> newTable =
        kind == Kind.REPLACE_TABLE
            ? Optional.of(new ObjectMapper().createObjectNode().put("name", "table" + id))
            : Optional.empty();
    return new Write(
        catalog.read(fetched), changes, Write.Disposal.DELETE, Write.Permissions.UMASK, newTable);
  }

  @Override
  public String toString() {
    return "w" + id + " " + kind + " " + partitions + " " + layout.map(BucketLayout::count);
  }
}
