package org.apache.spark.sql.execution.bucketing.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterators;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.LayoutLabel;
import org.apache.spark.sql.execution.bucketing.listing.DataFile;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.trust.FileAudit.Report;
import org.apache.spark.sql.execution.bucketing.trust.FileAudit.Subject;
import org.apache.spark.sql.execution.bucketing.trust.RowChecker.Finding;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tests the labels of files that we cannot prove. Of each write it reads the first rows of the
 * lowest and the highest bucket that has any, in a Spark job, and remembers the verdict for as long
 * as those files keep their paths, lengths and times.
 */
public final class Sampler {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
  private static final int ROWS = 4096;
  private static final int WRITES_PER_TASK = 16;
  private static final Cache<HashCode, Verdict> VERDICTS =
      CacheBuilder.newBuilder().maximumSize(500_000).build();

  private final HadoopFsRelation relation;
  private final StructType schema;
  private final HashCode reading;
  private final Map<BucketLayout, String> labels = new HashMap<>();

  private record Write(HashCode id, BucketLayout layout, List<DataFile> files) {}

  private record Verdict(Finding finding, String reason, boolean lasting) implements Serializable {
    static final Verdict PASSED = new Verdict(Finding.FINE, "", true);
  }

  public Sampler(HadoopFsRelation relation, StructType schema) {
    this.relation = relation;
    this.schema = schema;
    String how = schema.json() + relation.fileFormat() + relation.options();
    this.reading = Hashing.sha256().hashUnencodedChars(how);
  }

  /** The directories, less the layouts and orders that their samples refute. */
  public List<Directory> sample(List<Directory> directories) {
    List<List<Write>> writes = directories.stream().map(this::unprovenWrites).toList();
    Map<HashCode, Verdict> verdicts = new HashMap<>();
    Map<BucketLayout, List<Write>> unknown = new HashMap<>();
    for (Write write : writes.stream().flatMap(List::stream).toList()) {
      Verdict known = VERDICTS.getIfPresent(write.id);
      if (known != null) {
        verdicts.put(write.id, known);
      } else {
        unknown.computeIfAbsent(write.layout, layout -> new ArrayList<>()).add(write);
      }
    }
    unknown.forEach((layout, batch) -> verdicts.putAll(runJob(layout, batch)));

    List<Directory> judged = new ArrayList<>();
    for (int i = 0; i < directories.size(); i++) {
      Directory directory = directories.get(i);
      for (Write write : writes.get(i)) {
        Verdict verdict = requireNonNull(verdicts.get(write.id));
        if (verdict.finding == Finding.MISPLACED) {
          directory = directory.unbucketed(verdict.reason);
          break;
        } else if (verdict.finding == Finding.UNSORTED) {
          directory = directory.unsorted(verdict.reason);
        }
      }
      judged.add(directory);
    }
    return judged;
  }

  private List<Write> unprovenWrites(Directory directory) {
    Map<String, List<DataFile>> byWrite =
        directory.bucketFiles().stream()
            .filter(file -> !file.proven())
            .sorted(comparingInt(DataFile::bucket).thenComparing(file -> file.path().getName()))
            .collect(groupingBy(file -> file.name().write()));
    List<Write> writes = new ArrayList<>();
    for (List<DataFile> files : byWrite.values()) {
      BucketLayout layout = directory.layout().orElseThrow();
      Hasher id = Hashing.sha256().newHasher().putBytes(reading.asBytes());
      id.putString(labels.computeIfAbsent(layout, LayoutLabel::format), UTF_8);
      for (DataFile file : files) {
        id.putString(file.path().toUri().toString(), UTF_8);
        id.putLong(file.length()).putLong(file.status().getModificationTime());
      }
      writes.add(new Write(id.hash(), layout, files));
    }
    return writes;
  }

  private Map<HashCode, Verdict> runJob(BucketLayout layout, List<Write> writes) {
    FileAudit audit = FileAudit.of(relation, schema, layout);
    List<List<Subject>> subjects =
        writes.stream().map(write -> write.files.stream().map(Subject::of).toList()).toList();
    JavaSparkContext context = new JavaSparkContext(relation.sparkSession().sparkContext());
    int tasks =
        Math.max(
            Math.min(writes.size(), context.defaultParallelism()), writes.size() / WRITES_PER_TASK);
    List<Verdict> results =
        context.parallelize(subjects, tasks).mapPartitions(part -> judge(audit, part)).collect();
    Map<HashCode, Verdict> verdicts = new HashMap<>();
    for (int i = 0; i < writes.size(); i++) {
      verdicts.put(writes.get(i).id, results.get(i));
      if (results.get(i).lasting) {
        VERDICTS.put(writes.get(i).id, results.get(i));
      }
    }
    return verdicts;
  }

  private static Iterator<Verdict> judge(FileAudit audit, Iterator<List<Subject>> writes) {
    RowChecker checker = new RowChecker(audit.layout());
    return Iterators.transform(writes, files -> judge(audit, checker, files));
  }

  private static Verdict judge(FileAudit audit, RowChecker checker, List<Subject> files) {
    Deque<Subject> unread = new ArrayDeque<>(files);
    Verdict verdict = Verdict.PASSED;
    for (Supplier<Subject> end : List.<Supplier<Subject>>of(unread::pop, unread::removeLast)) {
      for (long rows = 0; rows == 0 && !unread.isEmpty(); ) {
        Subject subject = end.get();
        Report report;
        try {
          report = audit.check(checker, subject, ROWS);
        } catch (Exception e) {
          // The plain scan then meets the same file, and fails or skips it as the user has set.
          LOG.warn("Cannot sample {}", subject.file().filePath(), e);
          String name = subject.file().toPath().getName();
          return new Verdict(Finding.MISPLACED, name + " cannot be read", false);
        }
        rows = report.rows();
        if (report.finding().isFault() && verdict.finding != Finding.MISPLACED) {
          String reason = report.file() + ": " + report.finding().describe();
          verdict = new Verdict(report.finding(), reason, true);
        }
      }
    }
    return verdict;
  }
}
