package org.apache.spark.sql.execution.bucketing.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import java.net.URI;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.publish.FileVersion;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.publish.Destination;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.storage.Listings;
import org.apache.spark.sql.execution.bucketing.write.ReplacedWrites;
import org.apache.spark.sql.execution.bucketing.write.RewriteIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Writes directories again through the table's own INSERT, many in one job. */
final class Rewriter {
  private static final Logger LOG = LoggerFactory.getLogger(Rewriter.class);

  /** A batch is what a kill can cost, and what the table's size grows by meanwhile. */
  private static final int BATCH_DIRECTORIES = 256;

  private static final long BATCH_BYTES = 256L << 30;

  private final SubjectTable subject;
  private final Destination destination;
  private final HadoopFsRelation relation;
  private final List<Directory> directories = new ArrayList<>();
  private final Map<String, Set<FileVersion>> replaced = new HashMap<>();
  private final Map<Partition, BitSet> keptBuckets = new HashMap<>();

  Rewriter(SubjectTable subject, HadoopFsRelation relation) {
    this.subject = subject;
    this.destination = subject.destination();
    this.relation = relation;
  }

  /** Replaces the files that will be read, and those among the entries that have no bytes. */
  void add(Directory directory, List<FileStatus> entries) {
    List<FileStatus> files =
        new ArrayList<>(Lists.transform(directory.files(), FileStatusWithMetadata::fileStatus));
    Set<Path> read = Set.copyOf(Lists.transform(files, FileStatus::getPath));
    entries.stream()
        .filter(e -> e.isFile() && e.getLen() == 0 && !read.contains(e.getPath()))
        .forEach(files::add);
    directories.add(directory);
    replaced.put(directory.name(), Listings.versions(files));
  }

  /**
   * For a directory that is in its layout: replaces all but the buckets that have just one file,
   * which its name proves. Returns the directory with only the files that will be read.
   */
  Directory addCrowdedBuckets(Directory directory, List<FileStatus> entries) {
    BucketLayout layout = directory.layout().orElseThrow();
    Map<Integer, List<FileStatus>> byBucket =
        entries.stream()
            .filter(FileStatus::isFile)
            .collect(
                groupingBy(
                    file ->
                        BucketFileName.parse(file.getPath().getName(), layout)
                            .map(BucketFileName::bucket)
                            .orElse(layout.count())));
    BitSet kept = new BitSet();
    byBucket.forEach(
        (bucket, files) -> kept.set(bucket, bucket < layout.count() && files.size() == 1));
    directory.bucketFiles().stream()
        .filter(file -> !file.isProvenByName())
        .forEach(file -> kept.clear(file.bucket()));
    List<FileStatus> others =
        byBucket.entrySet().stream()
            .filter(bucket -> !kept.get(bucket.getKey()))
            .flatMap(bucket -> bucket.getValue().stream())
            .toList();
    Directory crowded =
        directory.withOnly(Set.copyOf(Lists.transform(others, FileStatus::getPath)));
    add(crowded, others);
    keptBuckets.put(new Partition(directory.name()), kept);
    return crowded;
  }

  static SparkSession withDynamicPartitions(SparkSession original) {
    SparkSession session = original.cloneSession();
    session.conf().set("hive.exec.dynamic.partition", "true");
    session.conf().set("hive.exec.dynamic.partition.mode", "nonstrict");
    return session;
  }

  /** {@code partitions} are those that the statement names. */
  void run(List<CatalogTablePartition> partitions) {
    requireOwnLocations(partitions);
    SparkSession session = withDynamicPartitions(subject.session());
    SparkContext context = session.sparkContext();
    String description = context.getLocalProperty(SparkContext$.MODULE$.SPARK_JOB_DESCRIPTION());
    try {
      for (int start = 0, end; start < directories.size(); start = end) {
        end = endOfBatch(start);
        String progress =
            "REBUCKET TABLE %s: directories %d to %d of %d"
                .formatted(TableLayouts.name(subject.table()), start + 1, end, directories.size());
        LOG.warn("{}", progress);
        context.setJobDescription(progress);
        LogicalPlan insert = insert(directories.subList(start, end));
        SessionState state = session.sessionState();
        ReplacedWrites.requireOwn(
            state.executePlan(insert, CommandExecutionMode.SKIP()).optimizedPlan(),
            new Path(subject.table().location()));
        state.executePlan(insert, CommandExecutionMode.ALL()).assertCommandExecuted();
      }
    } finally {
      context.setJobDescription(description);
    }
  }

  /**
   * Rewriting one of two partitions that share their files would change the other behind its label.
   */
  private void requireOwnLocations(List<CatalogTablePartition> partitions) {
    Set<URI> locations = new HashSet<>();
    for (CatalogTablePartition partition :
        directories.isEmpty() ? List.<CatalogTablePartition>of() : partitions) {
      if (!locations.add(partition.location())) {
        throw subject.unsupported("two partitions share the location " + partition.location());
      }
    }
  }

  /** The rows of {@code m=1} and {@code m=01} could not be told apart within one batch. */
  private int endOfBatch(int start) {
    int end = start;
    Set<Partition> written = new HashSet<>();
    for (long bytes = 0;
        end < Math.min(directories.size(), start + BATCH_DIRECTORIES)
            && bytes < BATCH_BYTES
            && written.add(writtenName(directories.get(end)));
        end++) {
      bytes += directories.get(end).bytes();
    }
    return end;
  }

  /** The name that a write makes of a partition's values, which the catalog may spell otherwise. */
  private Partition writtenName(Directory directory) {
    SQLConf conf = subject.session().sessionState().conf();
    Option<String> zone =
        Option.apply(
            new CaseInsensitiveStringMap(Interop.javaMap(relation.options()))
                .getOrDefault(DateTimeUtils.TIMEZONE_OPTION(), conf.sessionLocalTimeZone()));
    Map<String, String> values = new HashMap<>();
    StructType declared = subject.table().partitionSchema();
    for (int i = 0; i < declared.length(); i++) {
      DataType type = relation.partitionSchema().apply(i).dataType();
      Expression value = new Literal(directory.listed().values().get(i, type), type);
      Expression stored =
          conf.charVarcharAsString()
              ? value
              : CharVarcharUtils.stringLengthCheck(value, KeyTypes.declared(declared.apply(i)));
      Object text = new Cast(stored, DataTypes.StringType, zone).eval(null);
      values.put(declared.apply(i).name(), text == null ? "" : text.toString());
    }
    return destination.nameOf(values);
  }

  private LogicalPlan insert(List<Directory> batch) {
    Map<Partition, Set<FileVersion>> files = new HashMap<>();
    Map<Partition, Partition> spelling = new HashMap<>();
    for (Directory directory : batch) {
      Partition name = new Partition(directory.name());
      files.put(name, requireNonNull(replaced.get(directory.name())));
      spelling.put(writtenName(directory), name);
    }
    // A file that was skipped would be deleted unread.
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Interop.javaMap(relation.options()));
    options.put(FileSourceOptions.IGNORE_CORRUPT_FILES(), "false");
    options.put(FileSourceOptions.IGNORE_MISSING_FILES(), "false");
    HadoopFsRelation source =
        new HadoopFsRelation(
            new RewriteIndex(subject.table(), relation, batch, files, spelling, keptBuckets),
            relation.partitionSchema(),
            relation.dataSchema(),
            Option.empty(),
            relation.fileFormat(),
            Interop.scalaMap(options),
            relation.sparkSession());
    return Plans.append(subject.table(), LogicalRelation$.MODULE$.apply(source, false));
  }
}
