package org.apache.spark.sql.execution.bucketing.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.WriteId;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.layout.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.layout.Parallel;
import org.apache.spark.sql.execution.bucketing.layout.RowLayout;
import org.apache.spark.sql.execution.datasources.FileFormatWriter;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.WriteJobStatsTracker;
import org.apache.spark.sql.execution.datasources.WriterBucketSpec;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;
import scala.collection.immutable.Seq;

/** The files that a write has produced, in its folder, by the partition that they are for. */
final class StagedFiles {
  private static final String ROWS = "rows";
  private static final String EMPTY = "empty";
  private static final String PARQUET_DICTIONARY = "parquet.enable.dictionary";

  private final V1WriteCommand command;
  private final WriteIntent intent;
  private final Destination destination;
  private final Configuration hadoopConf;
  private final Path folder;
  private final String writeId;
  private final Map<String, String> folders = new TreeMap<>();
  private final Map<String, List<String>> names = new TreeMap<>();

  StagedFiles(V1WriteCommand command, WriteIntent intent, Configuration hadoopConf, Path folder) {
    this.command = command;
    this.intent = intent;
    this.destination = intent.destination();
    this.hadoopConf = hadoopConf;
    this.folder = folder;
    this.writeId =
        intent
            .layout()
            .map(layout -> WriteId.create(layout, ZoneId.systemDefault()))
            .orElseGet(() -> UUID.randomUUID().toString());
  }

  /** Runs the query through the configured commit protocol, which settles between task attempts. */
  void write(SparkPlan query) throws IOException {
    Path rows = new Path(folder, ROWS);
    int dynamic = destination.partitionSchema().length() - intent.named().size();
    int namedInQuery = command.partitionColumns().size() - dynamic;
    intent.layout().ifPresent(this::dropDictionaryOfKey);
    Optional<WriterBucketSpec> buckets =
        intent.layout().map(layout -> bucketSpec(layout, query, dynamic));
    runWriter(
        new WriteBucketsExec(Interop.option(buckets), query),
        Destination.below(rows, namedInQuery == 0 ? destination.nameOf(intent.named()) : ""),
        command.outputColumns(),
        command.partitionColumns(),
        List.of(command.basicWriteJobStatsTracker(hadoopConf)));

    Map<String, Path> directories = destination.walk(rows, Map.of());
    List<String> partitions = List.copyOf(directories.keySet());
    List<List<FileStatus>> listings =
        Parallel.map(List.copyOf(directories.values()), destination::list);
    String prefix = folder.toUri().getPath() + "/";
    for (int i = 0; i < partitions.size(); i++) {
      Path directory = requireNonNull(directories.get(partitions.get(i)));
      folders.put(partitions.get(i), directory.toUri().getPath().substring(prefix.length()));
      names.put(
          partitions.get(i),
          new ArrayList<>(Lists.transform(listings.get(i), f -> f.getPath().getName())));
    }
    if (listings.stream().mapToLong(List::size).sum()
        < command.metrics().apply("numFiles").value()) {
      throw BucketError.BUCKET_WRITE_CONFLICT.failure(
          Map.of("path", destination.root().toString(), "reason", "it deleted the staged files"));
    }
    if (intent.mode() == WriteIntent.Mode.REWRITE) {
      intent.read().orElseThrow().keySet().forEach(this::include);
    } else if (dynamic == 0 && names.isEmpty()) {
      include(destination.nameOf(intent.named()));
    }
  }

  /** Hive on MapReduce finds a bucket by position, so a directory's first write leaves them all. */
  void fillEmptyBuckets() throws IOException {
    BucketLayout layout = intent.layout().filter(present -> present.hash().isHive()).orElse(null);
    if (layout == null) {
      return;
    }
    List<String> sparse =
        names.keySet().stream().filter(p -> namesIn(p).size() < layout.count()).toList();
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

  /** Whether the commit protocol marks finished output, as it then does in a stock table's root. */
  boolean hasSuccessMarker() throws IOException {
    return destination
        .fileSystem()
        .exists(new Path(new Path(folder, ROWS), FileOutputCommitter.SUCCEEDED_FILE_NAME));
  }

  private void include(String partition) {
    names.putIfAbsent(partition, new ArrayList<>());
  }

  private WriterBucketSpec bucketSpec(BucketLayout layout, SparkPlan query, int dynamic) {
    RowLayout row = ArrangeBucketedWrites.rowLayout(command, intent);
    boolean oneFileATask =
        dynamic == 0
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

  /** The format writes one file without rows, and the rest are copies of it. */
  private void writePlaceholders(BucketLayout layout, List<String> partitions) throws IOException {
    AttributeSet partitionColumns =
        AttributeSet.apply(Interop.<Expression>seq(Interop.list(command.partitionColumns())));
    Seq<Attribute> dataColumns =
        Interop.seq(
            Interop.list(command.outputColumns()).stream()
                .filter(c -> !partitionColumns.contains(c))
                .toList());
    SparkPlan nothing = new LocalTableScanExec(dataColumns, Interop.emptySeq(), Option.empty());
    runWriter(
        new WriteBucketsExec(Option.empty(), nothing),
        new Path(folder, EMPTY),
        dataColumns,
        Interop.emptySeq(),
        List.of());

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
        String name = BucketFileName.placeholder(layout, bucket, writeId, extension);
        namesIn(partition).add(name);
        copies.add(new Path(new Path(folder, folderOf(partition)), name));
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

  private void runWriter(
      SparkPlan plan,
      Path output,
      Seq<Attribute> columns,
      Seq<Attribute> partitionColumns,
      List<WriteJobStatsTracker> trackers) {
    SparkSession session = destination.session();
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
        Math.max(
            0,
            partitionColumns.size()
                - (destination.partitionSchema().length() - intent.named().size())));
  }
}
