package org.apache.spark.sql.execution.bucketing.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;

/** The files that a write has produced, in its folder, by the partition that they are for. */
final class StagedFiles {
  private static final String ROWS = "rows";
  private static final String ROWS_AGAIN = "rows-again";
  private static final String EMPTY = "empty";

  private final FormatWriter writer;
  private final WriteIntent intent;
  private final Destination destination;

  private final Path folder;

  private final Map<String, String> folders = new TreeMap<>();
  private final Map<String, List<String>> names = new TreeMap<>();
  private final Set<String> unbucketed = new HashSet<>();

  StagedFiles(FormatWriter writer, WriteIntent intent, Path folder) {
    this.writer = writer;
    this.intent = intent;
    this.destination = intent.destination();
    this.folder = folder;
  }

  void write(SparkPlan query) throws IOException {
    Path rows = new Path(folder, ROWS);
    long written = writer.writeRows(query, rows);

    // Without a layout the format leaves a file even for no rows, and adding that file would cost
    // the directory a label that it has got since.
    if (intent.mode() != WriteIntent.Mode.APPEND || writer.rowsWritten() > 0) {
      putAll(rows, written);
    }
    if (intent.mode() == WriteIntent.Mode.REWRITE) {
      intent.read().orElseThrow().keySet().forEach(this::include);
    } else if (intent.dynamicColumns() == 0 && names.isEmpty()) {
      include(destination.nameOf(intent.named()));
    }
  }

  private void putAll(Path rows, long written) throws IOException {
    Map<String, Path> directories = destination.walk(rows, Map.of());
    List<String> partitions = List.copyOf(directories.keySet());
    List<List<FileStatus>> listings =
        Parallel.map(List.copyOf(directories.values()), destination::list);
    for (int i = 0; i < partitions.size(); i++) {
      put(
          partitions.get(i),
          requireNonNull(directories.get(partitions.get(i))),
          Lists.transform(listings.get(i), file -> file.getPath().getName()));
    }
    if (listings.stream().mapToLong(List::size).sum() < written) {
      throw BucketError.BUCKET_WRITE_CONFLICT.failure(
          Map.of("path", destination.root().toString(), "reason", "it deleted the staged files"));
    }
  }

  /** Makes these files of a directory below the write's folder the ones for a partition. */
  void put(String partition, Path directory, List<String> files) {
    String prefix = folder.toUri().getPath() + "/";
    folders.put(partition, directory.toUri().getPath().substring(prefix.length()));
    names.put(partition, new ArrayList<>(files));
  }

  void rename(String partition, UnaryOperator<String> newName) throws IOException {
    Path directory = pathOf(partition);
    FileSystem fs = destination.fileSystem();
    List<String> renamed =
        Parallel.map(
            namesIn(partition),
            name -> {
              String to = newName.apply(name);
              FileMoves.rename(fs, new Path(directory, name), new Path(directory, to));
              return to;
            });
    put(partition, directory, renamed);
  }

  /** Takes the layout from a partition's files, and from their names. */
  void unbucket(String partition) throws IOException {
    BucketLayout layout = intent.layout().orElseThrow();
    String id = UUID.randomUUID().toString();
    rename(
        partition,
        name ->
            BucketFileName.unbucketed(
                name, BucketFileName.parse(name, layout).orElseThrow().bucket(), id));
    unbucketed.add(partition);
  }

  /** The layout of the files for a partition. */
  Optional<BucketLayout> layoutOf(String partition) {
    return unbucketed.contains(partition) ? Optional.empty() : intent.layout();
  }

  /** Hive on MapReduce finds a bucket by position, so a directory's first write leaves them all. */
  void fillEmptyBuckets() throws IOException {
    BucketLayout layout = intent.layout().filter(present -> present.hash().isHive()).orElse(null);
    if (layout == null) {
      return;
    }
    List<String> sparse =
        names.keySet().stream()
            .filter(p -> !unbucketed.contains(p) && namesIn(p).size() < layout.count())
            .toList();
    if (!sparse.isEmpty() && intent.mode() == WriteIntent.Mode.APPEND) {
      Map<String, CatalogTablePartition> partitions = destination.partitions(intent.named());
      List<List<FileStatus>> present =
          Parallel.map(sparse, p -> destination.list(destination.directory(p, partitions)));
      sparse =
          IntStream.range(0, sparse.size())
              .filter(i -> present.get(i).isEmpty())
              .mapToObj(sparse::get)
              .toList();
    }
    if (!sparse.isEmpty()) {
      writePlaceholders(layout, sparse);
    }
  }

  Set<String> partitions() {
    return names.keySet();
  }

  List<String> namesIn(String partition) {
    return names.getOrDefault(partition, List.of());
  }

  /** Relative to the write's folder. */
  String folderOf(String partition) {
    return folders.getOrDefault(partition, ROWS + "/" + partition);
  }

  Path pathOf(String partition) {
    return new Path(folder, folderOf(partition));
  }

  Path pathOfSecondWrite() {
    return new Path(folder, ROWS_AGAIN);
  }

  /** Whether the commit protocol marks finished output, as it then does in a stock table's root. */
  boolean hasSuccessMarker() throws IOException {
    return destination
        .fileSystem()
        .exists(new Path(new Path(folder, ROWS), FileOutputCommitter.SUCCEEDED_FILE_NAME));
  }

  private void include(String partition) {
    names.putIfAbsent(partition, new ArrayList<>());
  }

  /** The format writes one file without rows, and the rest are copies of it. */
  private void writePlaceholders(BucketLayout layout, List<String> partitions) throws IOException {
    writer.writeNothing(new Path(folder, EMPTY));

    FileSystem fs = destination.fileSystem();
    Path model = destination.list(new Path(folder, EMPTY)).get(0).getPath();
    String extension =
        model.getName().contains(".")
            ? model.getName().substring(model.getName().indexOf('.'))
            : "";
    byte[] content;
    try (InputStream in = fs.open(model)) {
      content = in.readAllBytes();
    }
    List<Path> copies = new ArrayList<>();
    for (String partition : partitions) {
      BitSet filled = new BitSet();
      namesIn(partition)
          .forEach(name -> filled.set(BucketFileName.parse(name, layout).orElseThrow().bucket()));
      for (int bucket = filled.nextClearBit(0);
          bucket < layout.count();
          bucket = filled.nextClearBit(bucket + 1)) {
        String name = BucketFileName.placeholder(layout, bucket, writer.writeId(), extension);
        namesIn(partition).add(name);
        copies.add(new Path(pathOf(partition), name));
      }
    }
    Parallel.map(
        copies,
        copy -> {
          try (OutputStream out = fs.create(copy)) {
            out.write(content);
          }
          return copy;
        });
  }
}
