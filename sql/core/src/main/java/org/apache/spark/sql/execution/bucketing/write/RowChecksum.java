package org.apache.spark.sql.execution.bucketing.write;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A checksum of rows that ignores their order, the order within a map, and the padding of a char.
 */
final class RowChecksum {
  private RowChecksum() {}

  /** The checksum of several rows is the sum of theirs. The columns have their declared types. */
  static long of(InternalRow row, StructType columns) {
    return hash(row, columns);
  }

  private static long hash(SpecializedGetters values, int index, DataType type) {
    return values.isNullAt(index) ? 0 : hash(values.get(index, type), type);
  }

  private static long hash(Object value, DataType type) {
    long hash = 1;
    if (type instanceof StructType struct) {
      for (int i = 0; i < struct.length(); i++) {
        hash = XXH64.hashLong(hash((InternalRow) value, i, struct.apply(i).dataType()), hash);
      }
    } else if (type instanceof ArrayType array && value instanceof ArrayData elements) {
      for (int i = 0; i < elements.numElements(); i++) {
        hash = XXH64.hashLong(hash(elements, i, array.elementType()), hash);
      }
    } else if (type instanceof MapType map && value instanceof MapData entries) {
      for (int i = 0; i < entries.numElements(); i++) {
        hash +=
            XXH64.hashLong(
                hash(entries.keyArray(), i, map.keyType()),
                hash(entries.valueArray(), i, map.valueType()));
      }
    } else if (value instanceof UTF8String text) {
      hash = XXH64.hashUTF8String(type instanceof CharType ? text.trimRight() : text, hash);
    } else {
      UTF8String bytes =
          value instanceof byte[] binary
              ? UTF8String.fromBytes(binary)
              : UTF8String.fromString(value.toString());
      hash = XXH64.hashUTF8String(bytes, hash);
    }
    return hash;
  }
}
