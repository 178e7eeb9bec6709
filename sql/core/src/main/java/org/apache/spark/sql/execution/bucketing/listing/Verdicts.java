package org.apache.spark.sql.execution.bucketing.listing;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.bucketing.trust.Claim;
import org.apache.spark.sql.execution.bucketing.trust.Sampler;
import org.apache.spark.sql.execution.bucketing.trust.Sampler.Verdict;

/** Has the rows of some directories read, and applies the verdicts to them. */
record Verdicts(Sampler sampler) {
  /** Returns the directories without the layouts and orders that a sample refutes. */
  List<Directory> afterSample(List<Directory> directories) {
    List<Optional<Claim>> claims =
        directories.stream().map(d -> d.claim(file -> !file.proven())).toList();
    Iterator<Verdict> verdicts =
        sampler.sample(claims.stream().flatMap(Optional::stream).toList()).iterator();
    return IntStream.range(0, directories.size())
        .mapToObj(
            i ->
                claims.get(i).isEmpty()
                    ? directories.get(i)
                    : apply(verdicts.next(), directories.get(i)))
        .toList();
  }

  private static Directory apply(Verdict verdict, Directory directory) {
    return switch (verdict.finding()) {
      case FINE, NULL_IN_ORDER -> directory;
      case UNSORTED -> directory.withOrderPrefix(0, verdict.reason());
      case MISPLACED -> directory.unbucketed(verdict.reason());
    };
  }
}
