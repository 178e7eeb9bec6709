package org.apache.spark.sql.execution.bucketing.trust;

import static java.util.Comparator.comparing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.execution.bucketing.listing.DataFile;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.apache.spark.sql.execution.bucketing.listing.TableListing;
import org.apache.spark.sql.execution.bucketing.trust.FileAudit.Report;
import org.apache.spark.sql.execution.bucketing.trust.FileAudit.Subject;

/** Verifies the bucket and the order of every row of some files, in one Spark job a layout. */
public final class FullCheck {
  private static final long BYTES_PER_TASK = 128L << 20;
  private static final int FILES_PER_TASK = 64;

  private final Map<List<Object>, Report> reports = new HashMap<>();

  /** Checks those of the directories' files that pass the test and have not been checked yet. */
  public void run(TableListing listing, List<Directory> directories, Predicate<DataFile> wanted) {
    Map<BucketLayout, List<DataFile>> byLayout = new HashMap<>();
    for (Directory directory : directories) {
      for (DataFile file : directory.bucketFiles()) {
        if (wanted.test(file) && report(directory, file).isEmpty()) {
          byLayout
              .computeIfAbsent(directory.layout().orElseThrow(), any -> new ArrayList<>())
              .add(file);
        }
      }
    }
    byLayout.forEach((layout, files) -> runJob(listing, layout, files));
  }

  public Optional<Report> report(Directory directory, DataFile file) {
    return Optional.ofNullable(reports.get(key(directory.layout().orElseThrow(), file)));
  }

  /** The report of the first file, by name, in which a fault was found. */
  public Optional<Report> firstFault(Directory directory) {
    return directory.bucketFiles().stream()
        .flatMap(file -> report(directory, file).stream())
        .filter(report -> report.finding().isFault())
        .min(comparing(Report::file));
  }

  private void runJob(TableListing listing, BucketLayout layout, List<DataFile> files) {
    FileAudit audit = FileAudit.of(listing.relation(), listing.schema(), layout);
    JavaSparkContext context =
        new JavaSparkContext(listing.relation().sparkSession().sparkContext());
    long bySize = files.stream().mapToLong(DataFile::length).sum() / BYTES_PER_TASK;
    long tasks =
        Math.max(context.defaultParallelism(), Math.max(bySize, files.size() / FILES_PER_TASK));
    List<Report> results =
        context
            .parallelize(
                files.stream().map(Subject::of).toList(), (int) Math.min(tasks, files.size()))
            .mapPartitions(subjects -> check(audit, subjects))
            .collect();
    for (int i = 0; i < files.size(); i++) {
      reports.put(key(layout, files.get(i)), results.get(i));
    }
  }

  private static Iterator<Report> check(FileAudit audit, Iterator<Subject> subjects)
      throws IOException {
    RowChecker checker = new RowChecker(audit.layout());
    List<Report> results = new ArrayList<>();
    while (subjects.hasNext()) {
      results.add(audit.check(checker, subjects.next(), Long.MAX_VALUE));
    }
    return results.iterator();
  }

  private static List<Object> key(BucketLayout layout, DataFile file) {
    return List.of(layout, file.path(), FileVersion.of(file.status().fileStatus()));
  }
}
