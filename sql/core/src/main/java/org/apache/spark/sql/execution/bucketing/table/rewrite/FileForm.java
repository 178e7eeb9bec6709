package org.apache.spark.sql.execution.bucketing.table.rewrite;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * How a rewrite must write its files, so that other engines read in them what they read in the old
 * ones. It holds only what differs from how the rewrite would write anyway.
 */
public final class FileForm implements Serializable {
  public static final FileForm USUAL = new FileForm(Map.of(), Map.of(), Set.of());
  private static final long serialVersionUID = 1;

  private final Map<String, String> settings;
  private final Map<String, String> options;

  /**
   * The timestamps to store as wall clocks although they are declared as instants, or the reverse.
   */
  private final Set<ColumnName> otherTimestamps;

  private FileForm(
      Map<String, String> settings, Map<String, String> options, Set<ColumnName> otherTimestamps) {
    this.settings = Map.copyOf(settings);
    this.options = Map.copyOf(options);
    this.otherTimestamps = Set.copyOf(otherTimestamps);
  }

  static FileForm ofSetting(ConfigEntry<?> setting, Object value) {
    return new FileForm(Map.of(setting.key(), value.toString()), Map.of(), Set.of());
  }

  static FileForm ofOptions(Map<String, String> options) {
    return new FileForm(Map.of(), options, Set.of());
  }

  /** The form that stores a TIMESTAMP column as a TIMESTAMP_NTZ, or the reverse. */
  static FileForm ofOtherTimestamp(ColumnName column) {
    return new FileForm(Map.of(), Map.of(), Set.of(column));
  }

  FileForm and(FileForm other) {
    Map<String, String> allSettings = new HashMap<>(settings);
    allSettings.putAll(other.settings);
    Map<String, String> allOptions = new HashMap<>(options);
    allOptions.putAll(other.options);
    return new FileForm(
        allSettings, allOptions, Sets.union(otherTimestamps, other.otherTimestamps));
  }

  /** Leaves out the settings that a session has anyway, so that equal forms compare as equal. */
  FileForm beyond(SQLConf conf) {
    return new FileForm(
        Maps.filterEntries(
            settings, each -> !conf.getConfString(each.getKey()).equalsIgnoreCase(each.getValue())),
        options,
        otherTimestamps);
  }

  /** Returns a session like the given one whose writers write this form. */
  public SparkSession writerSession(SparkSession pinned) {
    return settings.isEmpty() ? pinned : RewriteSettings.with(pinned, settings);
  }

  /** The options to give the writer, and to add to its Hadoop configuration. */
  public Map<String, String> options() {
    return options;
  }

  /** Returns the column with the type that the writer is to store. Its values stay the same. */
  public Attribute stored(Attribute column) {
    return otherTimestamps.isEmpty()
        ? column
        : column.withDataType(stored(ColumnName.ROW.field(column.name()), column.dataType()));
  }

  private DataType stored(ColumnName name, DataType type) {
    if (otherTimestamps.contains(name)) {
      return type instanceof TimestampType ? DataTypes.TimestampNTZType : DataTypes.TimestampType;
    } else if (type instanceof ArrayType array) {
      return new ArrayType(stored(name.element(), array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(
          stored(name.key(), map.keyType()),
          stored(name.value(), map.valueType()),
          map.valueContainsNull());
    } else if (type instanceof StructType struct) {
      StructType fields = new StructType();
      for (StructField field : struct.fields()) {
        DataType own = stored(name.field(field.name()), field.dataType());
        fields = fields.add(field.name(), own, field.nullable(), field.metadata());
      }
      return fields;
    }
    return type;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileForm form
        && settings.equals(form.settings)
        && options.equals(form.options)
        && otherTimestamps.equals(form.otherTimestamps);
  }

  @Override
  public int hashCode() {
    return Objects.hash(settings, options, otherTimestamps);
  }
}
