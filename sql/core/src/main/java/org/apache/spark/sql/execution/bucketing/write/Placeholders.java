package org.apache.spark.sql.execution.bucketing.write;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.publish.Destination;
import org.apache.spark.sql.execution.bucketing.storage.Parallel;

/**
 * Stages a file without rows for each empty bucket. Hive on MapReduce finds a bucket by position,
 * so a directory's first write leaves them all.
 */
record Placeholders(FormatWriter writer, WriteIntent intent, StagedFiles staged) {

  void fillEmptyBuckets() throws IOException {
    BucketLayout layout = intent.layout().filter(present -> present.hash().isHive()).orElse(null);
    if (layout == null) {
      return;
    }
    List<Partition> sparse =
        staged.partitions().stream()
            .filter(
                p ->
                    staged.layoutOf(p).isPresent()
                        && staged.namesIn(p).size() + intent.keptBuckets(p).cardinality()
                            < layout.count())
            .toList();
    if (!sparse.isEmpty() && intent.mode() == WriteIntent.Mode.APPEND) {
      sparse = withoutFiles(sparse);
    }
    if (!sparse.isEmpty()) {
      write(layout, sparse);
    }
  }

  private List<Partition> withoutFiles(List<Partition> names) throws IOException {
    Destination destination = intent.destination();
    Map<Partition, CatalogTablePartition> entries =
        destination.fetch(intent.table().orElseThrow(), names);
    List<List<FileStatus>> present =
        Parallel.map(names, name -> destination.list(destination.directory(name, entries)));
    return IntStream.range(0, names.size())
        .filter(i -> present.get(i).isEmpty())
        .mapToObj(names::get)
        .toList();
  }

  /** The format writes one file without rows, and the rest are copies of it. */
  private void write(BucketLayout layout, List<Partition> partitions) throws IOException {
    writer.writeNothing(staged.pathOfEmptyFile());

    FileSystem fs = intent.destination().fileSystem();
    Path model = intent.destination().list(staged.pathOfEmptyFile()).get(0).getPath();
    String extension = model.getName().replaceFirst("^[^.]*", "");
    byte[] content;
    try (InputStream in = fs.open(model)) {
      content = in.readAllBytes();
    }
    List<Path> copies = new ArrayList<>();
    for (Partition partition : partitions) {
      BitSet filled = new BitSet();
      filled.or(intent.keptBuckets(partition));
      staged
          .namesIn(partition)
          .forEach(name -> filled.set(BucketFileName.parse(name, layout).orElseThrow().bucket()));
      for (int bucket = filled.nextClearBit(0);
          bucket < layout.count();
          bucket = filled.nextClearBit(bucket + 1)) {
        copies.add(
            staged.add(
                partition,
                BucketFileName.placeholder(layout, bucket, writer.writeId(), extension)));
      }
    }
    Parallel.forEach(
        copies,
        copy -> {
          try (OutputStream out = fs.create(copy)) {
            out.write(content);
          }
        });
  }
}
