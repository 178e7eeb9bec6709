package org.apache.spark.brigade;

import java.math.BigInteger;

/** Bucketing version 1: for the most part Java's own {@code hashCode}. */
final class HiveHashV1 extends HiveHash {
  static final HiveHash INSTANCE = new HiveHashV1();

  private HiveHashV1() {}

  @Override
  public int ofShort(short value) {
    return value;
  }

  @Override
  public int ofInt(int value) {
    return value;
  }

  @Override
  public int ofLong(long value) {
    return Long.hashCode(value);
  }

  @Override
  public int ofFloat(float value) {
    return Float.hashCode(value);
  }

  @Override
  public int ofDouble(double value) {
    return Double.hashCode(value);
  }

  @Override
  public <T> int ofString(T utf8, int length, Bytes<T> bytes) {
    return polynomial(0, utf8, length, bytes);
  }

  @Override
  public <T> int ofVarchar(T utf8, int length, Bytes<T> bytes) {
    return polynomial(1, utf8, length, bytes);
  }

  @Override
  public int ofTimestamp(long seconds, int nanos) {
    return Long.hashCode((seconds << 30) | nanos);
  }

  @Override
  int ofTrimmedDecimal(long unscaled, int scale) {
    long magnitude = Math.abs(unscaled);
    return fold(Long.signum(unscaled) * fold((int) (magnitude >>> 32), (int) magnitude), scale);
  }

  @Override
  int ofTrimmedDecimal(BigInteger unscaled, int scale) {
    return fold(unscaled.hashCode(), scale);
  }

  private static <T> int polynomial(int start, T value, int length, Bytes<T> bytes) {
    int hash = start;
    for (int i = 0; i < length; i++) {
      hash = fold(hash, bytes.at(value, i));
    }
    return hash;
  }
}
