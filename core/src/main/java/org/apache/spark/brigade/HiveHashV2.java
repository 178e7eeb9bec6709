package org.apache.spark.brigade;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * Bucketing version 2: 32-bit Murmur3 over a value's big-endian bytes. Unlike the textbook
 * function, Hive's sign-extends the one to three bytes after the last whole word.
 */
final class HiveHashV2 extends HiveHash {
  static final HiveHash INSTANCE = new HiveHashV2();

  private static final int SEED = 104729;

  private HiveHashV2() {}

  @Override
  public int ofShort(short value) {
    return ofLowBytes(value, Short.BYTES);
  }

  @Override
  public int ofInt(int value) {
    return finish(mix(SEED, Integer.reverseBytes(value)), Integer.BYTES);
  }

  @Override
  public int ofLong(long value) {
    long reversed = Long.reverseBytes(value);
    return finish(mix(mix(SEED, (int) reversed), (int) (reversed >>> 32)), Long.BYTES);
  }

  // Hive converts the bits, as a number, back to floating point before it hashes them.
  @Override
  public int ofFloat(float value) {
    return ofInt(Float.floatToIntBits((float) Float.floatToIntBits(value)));
  }

  @Override
  public int ofDouble(double value) {
    return ofLong(Double.doubleToLongBits((double) Double.doubleToLongBits(value)));
  }

  @Override
  public <T> int ofString(T utf8, int length, Bytes<T> bytes) {
    int hash = SEED;
    int at = 0;
    for (; at + Integer.BYTES <= length; at += Integer.BYTES) {
      int word = 0;
      for (int i = 0; i < Integer.BYTES; i++) {
        word |= (bytes.at(utf8, at + i) & 0xff) << (8 * i);
      }
      hash = mix(hash, word);
    }
    int tail = 0;
    for (int i = 0; at + i < length; i++) {
      tail ^= bytes.at(utf8, at + i) << (8 * i);
    }
    return finish(hash ^ scramble(tail), length);
  }

  @Override
  public <T> int ofVarchar(T utf8, int length, Bytes<T> bytes) {
    return ofString(utf8, length, bytes);
  }

  /** Hashes the serialized form of Hive's timestamp. */
  @Override
  public int ofTimestamp(long seconds, int nanos) {
    int reversedNanos = 0;
    for (int digit = 0, rest = nanos; digit < 9; digit++, rest /= 10) {
      reversedNanos = reversedNanos * 10 + rest % 10;
    }
    boolean wide = seconds < 0 || seconds > Integer.MAX_VALUE;
    int lowSeconds = (int) seconds & Integer.MAX_VALUE;
    if (!wide && nanos == 0) {
      return ofInt(lowSeconds);
    }
    ByteBuffer form = ByteBuffer.allocate(18).putInt(lowSeconds | Integer.MIN_VALUE);
    putVariableLength(form, wide ? -reversedNanos - 1 : reversedNanos);
    if (wide) {
      putVariableLength(form, seconds >> 31);
    }
    return ofString(form.array(), form.position(), Bytes.OF_ARRAY);
  }

  @Override
  int ofTrimmedDecimal(long unscaled, int scale) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(unscaled < 0 ? ~unscaled : unscaled);
    return ofLowBytes(unscaled, bits / 8 + 1);
  }

  @Override
  int ofTrimmedDecimal(BigInteger unscaled, int scale) {
    byte[] bytes = unscaled.toByteArray();
    return ofString(bytes, bytes.length, Bytes.OF_ARRAY);
  }

  /** Hashes the last {@code length} bytes of a big-endian long. */
  private static int ofLowBytes(long value, int length) {
    long rest = Long.reverseBytes(value << (8 * (Long.BYTES - length)));
    int hash = SEED;
    for (int word = 0; word < length / Integer.BYTES; word++, rest >>>= 32) {
      hash = mix(hash, (int) rest);
    }
    int tail = 0;
    for (int i = 0; i < length % Integer.BYTES; i++, rest >>>= 8) {
      tail ^= ((byte) rest) << (8 * i);
    }
    return finish(hash ^ scramble(tail), length);
  }

  /** Hadoop's variable-length integer. */
  private static void putVariableLength(ByteBuffer buffer, long value) {
    if (value >= -112 && value <= 127) {
      buffer.put((byte) value);
      return;
    }
    long magnitude = value < 0 ? ~value : value;
    int length = Long.BYTES - Long.numberOfLeadingZeros(magnitude) / 8;
    buffer.put((byte) ((value < 0 ? -120 : -112) - length));
    for (int i = length - 1; i >= 0; i--) {
      buffer.put((byte) (magnitude >>> (8 * i)));
    }
  }

  private static int scramble(int word) {
    return Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
  }

  private static int mix(int hash, int word) {
    return Integer.rotateLeft(hash ^ scramble(word), 13) * 5 + 0xe6546b64;
  }

  private static int finish(int state, int length) {
    int hash = state ^ length;
    hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
    hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
    return hash ^ (hash >>> 16);
  }
}
