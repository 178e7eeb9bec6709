package org.apache.spark.brigade;

import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * One version of Hive's hash of a single value. NULL hashes to 0; booleans and tinyints hash to
 * their own value.
 */
public abstract sealed class HiveHash permits HiveHashV1, HiveHashV2 {

  /** Reads the bytes of a value where they are, so that hashing needs no copy. */
  @FunctionalInterface
  public interface Bytes<T> {
    Bytes<byte[]> OF_ARRAY = (array, index) -> array[index];

    byte at(T value, int index);
  }

  public static HiveHash of(BucketHash hash) {
    return hash.hiveVersion() == 1 ? HiveHashV1.INSTANCE : HiveHashV2.INSTANCE;
  }

  /** Folds the next key column, array element or struct field into a hash that began as 0. */
  public static int fold(int hash, int next) {
    return 31 * hash + next;
  }

  public static int bucket(int hash, int count) {
    return (hash & Integer.MAX_VALUE) % count;
  }

  public abstract int ofShort(short value);

  /** Also the hash of a date, given as its epoch day. */
  public abstract int ofInt(int value);

  public abstract int ofLong(long value);

  public abstract int ofFloat(float value);

  public abstract int ofDouble(double value);

  public abstract <T> int ofString(T utf8, int length, Bytes<T> bytes);

  /** Also the hash of a binary, and of a char without its trailing spaces. */
  public abstract <T> int ofVarchar(T utf8, int length, Bytes<T> bytes);

  public abstract int ofTimestamp(long seconds, int nanos);

  public final int ofDecimal(long unscaled, int scale) {
    long digits = unscaled;
    int places = scale;
    while (places > 0 && digits % 10 == 0) {
      digits /= 10;
      places--;
    }
    return ofTrimmedDecimal(digits, places);
  }

  public final int ofDecimal(BigDecimal value) {
    BigDecimal stripped = value.stripTrailingZeros();
    BigDecimal trimmed = stripped.setScale(Math.max(stripped.scale(), 0));
    return ofTrimmedDecimal(trimmed.unscaledValue(), trimmed.scale());
  }

  abstract int ofTrimmedDecimal(long unscaled, int scale);

  abstract int ofTrimmedDecimal(BigInteger unscaled, int scale);
}
