package org.apache.spark.sql.execution.bucketing.rewrite;

import com.google.common.collect.Lists;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Compares a value's text with what a reader has made of it.
 *
 * @param separators those of Hive's delimited text, for each level of nesting. None for other text
 * @param nullText how that spells a NULL inside an array, a map or a struct
 */
record TextValues(String separators, String nullText) implements Serializable {
  static final TextValues FLAT = new TextValues("", "");

  private static final Pattern NANOSECONDS = Pattern.compile(":\\d\\d\\.\\d{6}0*[1-9]");
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("\\d[ T][0:.]*[1-9][\\d.]*:|:[0:.]*[1-9]");

  static TextValues ofSerDe(CatalogTable table, CatalogStorageFormat storage) {
    Map<String, String> options = new HashMap<>(Interop.javaMap(storage.properties()));
    options.putAll(Interop.javaMap(table.properties()));
    // Hive 2 has this key misspelt.
    String items =
        options.getOrDefault("colelction.delim", options.getOrDefault("collection.delim", "2"));
    return new TextValues(
        ""
            + separator(items)
            + separator(options.getOrDefault("mapkey.delim", "3"))
            + "\4\5\6\7\10\13\16\17",
        options.getOrDefault("serialization.null.format", "\\N"));
  }

  /** Whether a number or a time has more digits than its type holds. */
  static boolean isTooPrecise(String text, DataType type) {
    if (type instanceof DecimalType || type instanceof IntegralType) {
      int scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
      return text.contains(".")
          && NumberUtils.isParsable(text)
          && new BigDecimal(text).stripTrailingZeros().scale() > scale;
    } else if (type instanceof DateType) {
      return TIME_OF_DAY.matcher(text).find();
    }
    return type instanceof DatetimeType && NANOSECONDS.matcher(text).find();
  }

  /** Whether a value that is not NULL lacks something of its text. */
  boolean isCut(String text, Object value, DataType type) {
    return isCut(text, value, type, 0);
  }

  private boolean isCut(String text, @Nullable Object value, DataType type, int level) {
    if (text.isBlank() || (level > 0 && text.equals(nullText))) {
      return false;
    } else if (value == null) {
      return true;
    } else if (value instanceof UTF8String read) {
      return read.toString().strip().length() < text.strip().length();
    } else if (level + 1 >= separators.length()) {
      return isTooPrecise(text.strip(), type);
    } else if (type instanceof ArrayType array) {
      return anyIsCut(
          split(text, level),
          (ArrayData) value,
          ((ArrayData) value).numElements(),
          i -> array.elementType(),
          level + 1);
    } else if (type instanceof StructType struct) {
      return anyIsCut(
          split(text, level),
          (InternalRow) value,
          struct.length(),
          i -> struct.apply(i).dataType(),
          level + 1);
    } else if (type instanceof MapType map) {
      List<String[]> entries =
          split(text, level).stream().map(entry -> entry.split(separator(level + 1), 2)).toList();
      MapData read = (MapData) value;
      // Hive's reader keeps the order of the entries.
      return anyIsCut(
              Lists.transform(entries, entry -> entry[0]),
              read.keyArray(),
              read.numElements(),
              i -> map.keyType(),
              level + 2)
          || anyIsCut(
              Lists.transform(entries, entry -> entry.length > 1 ? entry[1] : ""),
              read.valueArray(),
              read.numElements(),
              i -> map.valueType(),
              level + 2);
    }
    return isTooPrecise(text.strip(), type);
  }

  private boolean anyIsCut(
      List<String> texts,
      SpecializedGetters values,
      int count,
      IntFunction<DataType> types,
      int level) {
    for (int i = 0; i < texts.size(); i++) {
      DataType type = i < count ? types.apply(i) : DataTypes.NullType;
      if (isCut(
          texts.get(i),
          i < count && !values.isNullAt(i) ? values.get(i, type) : null,
          type,
          level)) {
        return true;
      }
    }
    return false;
  }

  private List<String> split(String text, int level) {
    return List.of(text.split(separator(level), -1));
  }

  private String separator(int level) {
    return Pattern.quote(separators.substring(level, level + 1));
  }

  /** Hive takes a number for the code of a byte. */
  private static char separator(String option) {
    return NumberUtils.isParsable(option) ? (char) NumberUtils.toByte(option) : option.charAt(0);
  }
}
