package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Something that a statement should not have done. */
record Failure(Kind kind, String detail) {
  enum Kind {
    ROW_LOST,
    ROW_TOO_MANY,
    VALUE_ERASED,
    VALUE_CHANGED,
    TIME_CHANGED,
    DECRYPTED,
    FAILED_BUT_CHANGED_FILES,
    ERROR_WITHOUT_CONDITION,
    ORDINARY_REFUSED
  }

  /** Returns the first way in which a table's rows differ from those that it should have. */
  static Optional<Failure> between(List<StoredRow> expected, List<StoredRow> actual, String id) {
    List<StoredRow> missing = new ArrayList<>();
    List<StoredRow> surplus = new ArrayList<>(actual);
    for (StoredRow row : expected) {
      surplus.stream()
          .filter(other -> other.values().equals(row.values()))
          .filter(other -> other.encrypted().containsAll(row.encrypted()))
          .findFirst()
          .ifPresentOrElse(surplus::remove, () -> missing.add(row));
    }
    if (missing.isEmpty()) {
      return surplus.stream().findFirst().map(row -> new Failure(Kind.ROW_TOO_MANY, "" + row));
    }
    StoredRow row = missing.get(0);
    return surplus.stream()
        .filter(other -> row.get(id).equals(other.get(id)))
        .findFirst()
        .map(other -> between(row, other))
        .or(() -> Optional.of(new Failure(Kind.ROW_LOST, "" + row)));
  }

  private static Failure between(StoredRow expected, StoredRow actual) {
    MapDifference<String, Object> difference = Maps.difference(expected.values(), actual.values());
    if (difference.areEqual()) {
      return new Failure(Kind.DECRYPTED, expected.encrypted() + " of " + expected.values());
    }
    Kind kind = Kind.VALUE_CHANGED;
    if (!difference.entriesOnlyOnLeft().isEmpty()) {
      kind = Kind.VALUE_ERASED;
    } else if (difference.entriesDiffering().toString().contains("Time[")) {
      kind = Kind.TIME_CHANGED;
    }
    return new Failure(kind, "expected (left) and stored (right) are " + difference);
  }
}
