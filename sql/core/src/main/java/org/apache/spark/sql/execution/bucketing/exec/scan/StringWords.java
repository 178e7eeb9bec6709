package org.apache.spark.sql.execution.bucketing.exec.scan;

import org.apache.spark.unsafe.types.UTF8String;

/** The start of a string as two longs, which order as the strings do in bytes. */
public final class StringWords {
  /** Strings of up to so many bytes are equal if both their words are. */
  public static final int MOST_BYTES = 15;

  private static final long LENGTH_MASK = 0xFF;

  private StringWords() {}

  /** The first eight bytes. */
  public static long head(UTF8String text) {
    return text.getPrefix() ^ Long.MIN_VALUE;
  }

  /** The next seven bytes, then one more than the length, so that a word for NULL stays apart. */
  public static long tail(UTF8String text) {
    int more = text.numBytes() - Long.BYTES;
    long bytes =
        more <= 0
            ? Long.MIN_VALUE
            : head(
                UTF8String.fromAddress(
                    text.getBaseObject(), text.getBaseOffset() + Long.BYTES, more));
    return (bytes & ~LENGTH_MASK) | (Math.min(text.numBytes(), MOST_BYTES + 1) + 1);
  }

  /** Whether the string with this tail has no bytes beyond its words. */
  static boolean endsWith(long tail) {
    long length = (tail & LENGTH_MASK) - 1;
    return length >= 0 && length <= MOST_BYTES;
  }
}
