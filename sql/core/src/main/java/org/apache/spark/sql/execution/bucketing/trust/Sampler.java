package org.apache.spark.sql.execution.bucketing.trust;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.hash.HashCode;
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
import org.apache.spark.sql.execution.bucketing.trust.FileAudit.Report;
import org.apache.spark.sql.execution.bucketing.trust.FileAudit.Subject;
import org.apache.spark.sql.execution.bucketing.trust.RowChecker.Finding;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tests claims while a query is planned. Of each write it reads the first rows of the lowest and
 * the highest bucket that has any, in a Spark job. A verdict is remembered for as long as the files
 * keep their paths, lengths and times.
 */
public final class Sampler {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
  private static final int ROWS = 4096;
  private static final int WRITES_PER_TASK = 16;
  private static final Cache<HashCode, Verdict> VERDICTS =
      CacheBuilder.newBuilder().maximumSize(500_000).build();

  private final HadoopFsRelation relation;
  private final StructType schema;

  /**
   * What the rows that were read say about a claim.
   *
   * @param lasting false if a file could not be read, which may be different next time
   */
  public record Verdict(Finding finding, String reason, boolean lasting) implements Serializable {
    static final Verdict PASSED = new Verdict(Finding.FINE, "", true);

    Verdict orWorse(Verdict other) {
      return other.finding.compareTo(finding) > 0 ? other : this;
    }
  }

  /** The files of one write in one directory, by bucket. */
  private record Write(HashCode id, BucketLayout layout, List<BucketFile> files) {}

  public Sampler(HadoopFsRelation relation, StructType schema) {
    this.relation = relation;
    this.schema = schema;
  }

  /** Returns the worst verdict on the writes of each claim. */
  public List<Verdict> sample(List<Claim> claims) {
    List<List<Write>> writes = claims.stream().map(Sampler::writes).toList();
    Map<HashCode, Verdict> verdicts = new HashMap<>();
    Map<BucketLayout, List<Write>> unknown = new HashMap<>();
    for (Write write : Iterables.concat(writes)) {
      Verdict known = VERDICTS.getIfPresent(write.id);
      if (known != null) {
        verdicts.put(write.id, known);
      } else {
        unknown.computeIfAbsent(write.layout, layout -> new ArrayList<>()).add(write);
      }
    }
    unknown.forEach((layout, batch) -> verdicts.putAll(runJob(layout, batch)));
    return writes.stream()
        .map(
            own ->
                own.stream()
                    .map(write -> requireNonNull(verdicts.get(write.id)))
                    .reduce(Verdict.PASSED, Verdict::orWorse))
        .toList();
  }

  private static List<Write> writes(Claim claim) {
    return claim.files().stream()
        .sorted(comparingInt(BucketFile::bucket).thenComparing(file -> file.path().getName()))
        .collect(groupingBy(file -> file.name().write()))
        .values()
        .stream()
        .map(files -> new Write(claim.withFiles(files).digest(), claim.layout(), files))
        .toList();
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
        if (report.finding().isFault()) {
          String reason = report.file() + ": " + report.finding().describe();
          verdict = verdict.orWorse(new Verdict(report.finding(), reason, true));
        }
      }
    }
    return verdict;
  }
}
