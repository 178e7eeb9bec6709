package org.apache.spark.brigade;

import java.util.List;

/** One input of a stage that is to run in buckets, as {@link CountChooser} sees it. */
public sealed interface Feed {
  double bytes();

  /** Whether the feed can take part in a stage of so many buckets without a shuffle. */
  default boolean staysInPlace(AlignmentMode mode, int wanted) {
    if (this instanceof Files files) {
      return mode.allows(files.count(), wanted);
    }
    return this instanceof Placed placed && placed.count() == wanted;
  }

  /**
   * Files in one bucket count.
   *
   * @param kept the share of the rows that is expected to pass the scan's filters
   */
  record Files(List<Long> bucketBytes, int files, boolean sorted, double kept) implements Feed {
    public int count() {
      return bucketBytes.size();
    }

    @Override
    public double bytes() {
      return bucketBytes.stream().mapToLong(Long::longValue).sum();
    }
  }

  /** Rows that are already in exactly this many buckets: a finished shuffle, or a cached plan. */
  record Placed(int count, double bytes) implements Feed {}

  /** Rows that only a shuffle can bring into buckets. */
  record Loose(double bytes) implements Feed {}
}
