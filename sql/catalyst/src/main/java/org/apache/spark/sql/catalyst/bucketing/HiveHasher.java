package org.apache.spark.sql.catalyst.bucketing;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.brigade.HiveHash;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Hive's hash of Catalyst's values. Generated code calls the typed methods.
 *
 * @param zone the zone in which Hive sees a timestamp's wall clock
 */
public record HiveHasher(BucketHash version, ZoneId zone) implements Serializable {
  private static final long MICROS_PER_SECOND = 1_000_000;

  public int ofBoolean(boolean value) {
    return value ? 1 : 0;
  }

  public int ofByte(byte value) {
    return value;
  }

  public int ofShort(short value) {
    return hash().ofShort(value);
  }

  public int ofInt(int value) {
    return hash().ofInt(value);
  }

  public int ofLong(long value) {
    return hash().ofLong(value);
  }

  public int ofFloat(float value) {
    return hash().ofFloat(value);
  }

  public int ofDouble(double value) {
    return hash().ofDouble(value);
  }

  public int ofDecimal(Decimal value) {
    return value.precision() <= Decimal.MAX_LONG_DIGITS() && value.scale() >= 0
        ? hash().ofDecimal(value.toUnscaledLong(), value.scale())
        : hash().ofDecimal(value.toJavaBigDecimal());
  }

  public int ofString(UTF8String value) {
    return hash().ofString(value, value.numBytes(), UTF8String::getByte);
  }

  public int ofVarchar(UTF8String value) {
    return hash().ofVarchar(value, value.numBytes(), UTF8String::getByte);
  }

  public int ofChar(UTF8String value) {
    int length = value.numBytes();
    while (length > 0 && value.getByte(length - 1) == ' ') {
      length--;
    }
    return hash().ofVarchar(value, length, UTF8String::getByte);
  }

  /** Version 1 hashes a {@code java.sql.Timestamp}, version 2 the wall clock as if it were UTC. */
  public int ofTimestamp(long micros) {
    long seen;
    if (version == BucketHash.HIVE_1) {
      seen = RebaseDateTime.rebaseGregorianToJulianMicros(zone.getId(), micros);
    } else {
      Instant instant = Instant.ofEpochSecond(Math.floorDiv(micros, MICROS_PER_SECOND));
      seen = micros + zone.getRules().getOffset(instant).getTotalSeconds() * MICROS_PER_SECOND;
    }
    int nanos = (int) Math.floorMod(seen, MICROS_PER_SECOND) * 1000;
    return hash().ofTimestamp(Math.floorDiv(seen, MICROS_PER_SECOND), nanos);
  }

  /** The hash of a boxed or nested value. */
  public int of(@Nullable Object value, DataType type) {
    if (value == null) {
      return 0;
    } else if (value instanceof UTF8String text) {
      if (type instanceof CharType) {
        return ofChar(text);
      }
      return type instanceof VarcharType ? ofVarchar(text) : ofString(text);
    } else if (value instanceof Long number) {
      return type instanceof TimestampType ? ofTimestamp(number) : ofLong(number);
    } else if (value instanceof Integer number) {
      return ofInt(number);
    } else if (value instanceof Short number) {
      return ofShort(number);
    } else if (value instanceof Byte number) {
      return ofByte(number);
    } else if (value instanceof Boolean flag) {
      return ofBoolean(flag);
    } else if (value instanceof Float number) {
      return ofFloat(number);
    } else if (value instanceof Double number) {
      return ofDouble(number);
    } else if (value instanceof Decimal number) {
      return ofDecimal(number);
    } else if (value instanceof byte[] bytes) {
      return hash().ofVarchar(bytes, bytes.length, HiveHash.Bytes.OF_ARRAY);
    } else if (value instanceof ArrayData array) {
      return ofArray(array, (ArrayType) type);
    } else if (value instanceof MapData map) {
      return ofMap(map, (MapType) type);
    }
    return ofStruct((InternalRow) value, (StructType) type);
  }

  private int ofArray(ArrayData array, ArrayType type) {
    int hash = 0;
    for (int i = 0; i < array.numElements(); i++) {
      hash = HiveHash.fold(hash, ofPart(array, i, type.elementType()));
    }
    return hash;
  }

  private int ofStruct(InternalRow row, StructType type) {
    int hash = 0;
    for (int i = 0; i < type.length(); i++) {
      hash = HiveHash.fold(hash, ofPart(row, i, type.fields()[i].dataType()));
    }
    return hash;
  }

  /** Hive hashes a map's values by version 1, whatever the table's version. */
  private int ofMap(MapData map, MapType type) {
    HiveHasher values = new HiveHasher(BucketHash.HIVE_1, zone);
    int hash = 0;
    for (int i = 0; i < map.numElements(); i++) {
      hash +=
          ofPart(map.keyArray(), i, type.keyType())
              ^ values.ofPart(map.valueArray(), i, type.valueType());
    }
    return hash;
  }

  private int ofPart(SpecializedGetters whole, int index, DataType type) {
    return whole.isNullAt(index)
        ? 0
        : of(whole.get(index, CharVarcharUtils.replaceCharVarcharWithString(type)), type);
  }

  private HiveHash hash() {
    return HiveHash.of(version);
  }
}
