package org.apache.spark.sql.execution.bucketing.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.apache.spark.sql.execution.bucketing.write.RewriteIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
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
  private final HadoopFsRelation relation;
  private final List<Directory> directories = new ArrayList<>();
  private final Map<String, Set<FileVersion>> replaced = new HashMap<>();

  Rewriter(SubjectTable subject, HadoopFsRelation relation) {
    this.subject = subject;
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
    replaced.put(directory.name(), FileVersion.allOf(files));
  }

  void run() {
    requireOwnLocations();
    SparkSession session = subject.session().cloneSession();
    session.conf().set("hive.exec.dynamic.partition", "true");
    session.conf().set("hive.exec.dynamic.partition.mode", "nonstrict");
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
        session
            .sessionState()
            .executePlan(insert(directories.subList(start, end)), CommandExecutionMode.ALL())
            .assertCommandExecuted();
      }
    } finally {
      context.setJobDescription(description);
    }
  }

  /**
   * Rewriting one of two partitions that share their files would change the other behind its label.
   */
  private void requireOwnLocations() {
    Set<URI> locations = new HashSet<>();
    for (CatalogTablePartition partition :
        directories.isEmpty() ? List.<CatalogTablePartition>of() : subject.partitions(Map.of())) {
      if (!locations.add(partition.location())) {
        throw subject.unsupported("two partitions share the location " + partition.location());
      }
    }
  }

  private int endOfBatch(int start) {
    int end = start;
    for (long bytes = 0;
        end < Math.min(directories.size(), start + BATCH_DIRECTORIES) && bytes < BATCH_BYTES;
        end++) {
      bytes += directories.get(end).bytes();
    }
    return end;
  }

  private LogicalPlan insert(List<Directory> batch) {
    Map<String, Set<FileVersion>> files =
        batch.stream().collect(toMap(Directory::name, d -> requireNonNull(replaced.get(d.name()))));
    // A file that was skipped would be deleted unread.
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Interop.javaMap(relation.options()));
    options.put(FileSourceOptions.IGNORE_CORRUPT_FILES(), "false");
    options.put(FileSourceOptions.IGNORE_MISSING_FILES(), "false");
    HadoopFsRelation source =
        new HadoopFsRelation(
            new RewriteIndex(relation, batch, files),
            relation.partitionSchema(),
            relation.dataSchema(),
            Option.empty(),
            relation.fileFormat(),
            Interop.scalaMap(options),
            relation.sparkSession());
    CatalogTable table = subject.table();
    Map<String, Option<String>> dynamic = new LinkedHashMap<>();
    Interop.list(table.partitionColumnNames())
        .forEach(column -> dynamic.put(column, Option.empty()));
    return new InsertIntoStatement(
        new UnresolvedRelation(
            table.identifier().nameParts(), CaseInsensitiveStringMap.empty(), false),
        Interop.scalaMap(dynamic),
        Interop.emptySeq(),
        LogicalRelation$.MODULE$.apply(source, false),
        false,
        false,
        false);
  }
}
