package org.apache.spark.brigade;

/** The ways in which unequal bucket counts may meet. */
public enum AlignmentMode {
  AUTO,
  COALESCE,
  SPLIT,
  SHUFFLE;

  /** Whether {@code stored} buckets may be read as {@code wanted} ones without a shuffle. */
  public boolean allows(int stored, int wanted) {
    return switch (this) {
      case AUTO -> Alignment.exists(stored, wanted);
      case COALESCE -> stored % wanted == 0;
      case SPLIT -> wanted % stored == 0;
      case SHUFFLE -> stored == wanted;
    };
  }
}
