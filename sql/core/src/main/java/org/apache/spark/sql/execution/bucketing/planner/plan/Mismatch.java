package org.apache.spark.sql.execution.bucketing.planner.plan;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.bucketing.planner.source.StoredBuckets;
import org.apache.spark.sql.types.DataType;

/** Why a table's rows are not in the buckets that are wanted, whatever the count of those. */
public enum Mismatch {
  KEYS,
  HASH,
  TYPES;

  /**
   * Returns the first that applies.
   *
   * @param <K> any form in which the keys of both can be compared
   */
  public static <K> Optional<Mismatch> find(
      K keys, HashScheme scheme, K wantedKeys, HashScheme wanted) {
    if (!keys.equals(wantedKeys)) {
      return Optional.of(KEYS);
    } else if (scheme.hash() != wanted.hash()) {
      return Optional.of(HASH);
    }
    return scheme.equals(wanted) ? Optional.empty() : Optional.of(TYPES);
  }

  /**
   * Lists the keys' types as their table declares them. A scheme has one for all that hash alike.
   */
  public static String declaredTypes(List<? extends Expression> keys) {
    return keys.stream()
        .map(KeyTypes::declared)
        .map(DataType::catalogString)
        .collect(joining(", "));
  }

  /** Says why a table cannot be read in the buckets that another table has given a stage. */
  static String between(SourcePath shuffled, SourcePath inPlace, Candidate stage) {
    String own = shuffled.source().name();
    String other = inPlace.source().name();
    BucketKeys wanted = stage.keys();
    BucketKeys keys = shuffled.bucketKeys().findFirst().orElseThrow();
    StoredBuckets stored = shuffled.source().buckets().get(0);
    if (wanted.slicedBy().isPresent() && stored.sliceColumn().isEmpty()) {
      return "%s is read by key range, and %s is not sorted by that key in Parquet or ORC"
          .formatted(other, own);
    }
    Optional<Mismatch> found =
        find(keys.positions(), keys.scheme(), wanted.positions(), wanted.scheme());
    if (found.isEmpty()) {
      return ofCounts(own, stored.count(), other, stage.choice().count());
    }
    return switch (found.get()) {
      case KEYS ->
          "%s and %s are bucketed by different keys, or in another order; give both the same CLUSTERED BY"
              .formatted(own, other);
      case HASH ->
          "%s has the hash %s and %s has %s; make them tables of one kind, with one bucketing_version"
              .formatted(own, keys.scheme(), other, wanted.scheme());
      case TYPES ->
          "%s hashes its key as %s and %s as %s; give the keys one type"
              .formatted(own, types(shuffled, keys), other, types(inPlace, wanted));
    };
  }

  private static String ofCounts(String own, int stored, String other, int count) {
    boolean areRelated = Math.max(stored, count) % Math.min(stored, count) == 0;
    return "%s has %d buckets and %s is read in %d; %s"
        .formatted(
            own,
            stored,
            other,
            count,
            areRelated
                ? "give them equal counts, or see spark.sql.bucketing.alignment"
                : "make one count a multiple of the other");
  }

  private static String types(SourcePath table, BucketKeys keys) {
    return declaredTypes(keys.positions().stream().map(table.names()::at).toList());
  }
}
