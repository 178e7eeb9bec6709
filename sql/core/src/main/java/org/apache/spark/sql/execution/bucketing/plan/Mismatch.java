package org.apache.spark.sql.execution.bucketing.plan;

import static java.util.stream.Collectors.joining;

import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.execution.bucketing.source.StoredBuckets;
import org.apache.spark.sql.types.DataType;

/** Says why a table cannot be read in the buckets that another table has given a stage. */
final class Mismatch {
  private Mismatch() {}

  static String between(SourcePath shuffled, SourcePath inPlace, Candidate stage) {
    String own = shuffled.source().name();
    String other = inPlace.source().name();
    BucketKeys wanted = stage.keys();
    BucketKeys keys = shuffled.bucketKeys().findFirst().orElseThrow();
    StoredBuckets stored = shuffled.source().buckets().get(0);
    if (wanted.slicedBy().isPresent() && stored.sliceColumn().isEmpty()) {
      return "%s is read by key range, and %s is not sorted by that key in Parquet or ORC"
          .formatted(other, own);
    } else if (!keys.positions().equals(wanted.positions())) {
      return "%s and %s are bucketed by different keys, or in another order; give both the same CLUSTERED BY"
          .formatted(own, other);
    } else if (keys.scheme().hash() != wanted.scheme().hash()) {
      return "%s has the hash %s and %s has %s; make them tables of one kind, with one bucketing_version"
          .formatted(own, keys.scheme(), other, wanted.scheme());
    } else if (!keys.scheme().equals(wanted.scheme())) {
      return "%s hashes its key as %s and %s as %s; give the keys one type"
          .formatted(own, types(shuffled, keys), other, types(inPlace, wanted));
    }
    int count = stage.choice().count();
    boolean areRelated = Math.max(stored.count(), count) % Math.min(stored.count(), count) == 0;
    return "%s has %d buckets and %s is read in %d; %s"
        .formatted(
            own,
            stored.count(),
            other,
            count,
            areRelated
                ? "give them equal counts, or see spark.sql.bucketing.alignment"
                : "make one count a multiple of the other");
  }

  /** As the table declares them. A scheme has one type for all that hash alike. */
  private static String types(SourcePath table, BucketKeys keys) {
    return keys.positions().stream()
        .map(table.names()::at)
        .map(KeyTypes::declared)
        .map(DataType::catalogString)
        .collect(joining(", "));
  }
}
