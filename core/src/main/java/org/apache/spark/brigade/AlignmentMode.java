package org.apache.spark.brigade;

/** The ways in which the tables of a stage may meet. */
public enum AlignmentMode {
  AUTO,
  COALESCE,
  SPLIT,
  SHUFFLE,
  /** In key ranges of their buckets. */
  SLICE,
  /** In key ranges across all their buckets. */
  RANGE;

  public boolean forcesSlices() {
    return this == SLICE || this == RANGE;
  }

  /** Whether {@code stored} buckets may be read as {@code wanted} ones without a shuffle. */
  public boolean allows(int stored, int wanted) {
    return switch (this) {
      case AUTO, SLICE, RANGE -> Alignment.exists(stored, wanted);
      case COALESCE -> stored % wanted == 0;
      case SPLIT -> wanted % stored == 0;
      case SHUFFLE -> stored == wanted;
    };
  }
}
