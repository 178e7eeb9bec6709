package org.apache.spark.sql.catalyst.fixes;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Gives floating-point values that are equal in SQL the same bits, for the patched array sets. */
public final class FloatingPoint {
  private FloatingPoint() {}

  /** Returns a Catalyst value with 0.0 for each -0.0 in it, and the standard NaN for each NaN. */
  public static Object normalize(Object value, DataType type) {
    if (!occursIn(type)) {
      return value;
    }
    if (value instanceof Float number) {
      return number.isNaN() ? Float.NaN : number + 0.0f;
    }
    if (value instanceof Double number) {
      return number.isNaN() ? Double.NaN : number + 0.0;
    }
    if (type instanceof ArrayType arrayType) {
      ArrayData array = (ArrayData) value;
      Object[] elements = new Object[array.numElements()];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = normalizeAt(array, i, arrayType.elementType());
      }
      return new GenericArrayData(elements);
    }
    StructField[] fields = ((StructType) type).fields();
    Object[] values = new Object[fields.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = normalizeAt((InternalRow) value, i, fields[i].dataType());
    }
    return new GenericInternalRow(values);
  }

  private static @Nullable Object normalizeAt(SpecializedGetters values, int index, DataType type) {
    return values.isNullAt(index) ? null : normalize(values.get(index, type), type);
  }

  /** Maps are left out: they cannot be compared, so no set holds one. */
  private static boolean occursIn(DataType type) {
    if (type instanceof ArrayType array) {
      return occursIn(array.elementType());
    }
    if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        if (occursIn(field.dataType())) {
          return true;
        }
      }
    }
    return type instanceof FloatType || type instanceof DoubleType;
  }
}
