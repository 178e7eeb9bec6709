package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData.EncryptionType;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Reads a file's values with parquet-java, by the file's own schema and without its statistics. */
final class ParquetValues {
  private static final Instant YEAR_1900 = Instant.parse("1900-01-01T00:00:00Z");

  private final String createdBy;
  private final Map<String, String> metadata;

  private ParquetValues(org.apache.parquet.hadoop.metadata.FileMetaData footer) {
    createdBy = String.valueOf(footer.getCreatedBy());
    metadata = footer.getKeyValueMetaData();
  }

  static List<StoredRow> read(Path file) throws IOException {
    ParquetReadOptions options =
        HadoopReadOptions.builder(StoredTable.HADOOP)
            .withDecryption(Keys.parquetDecryption())
            .build();
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file), options)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      ParquetValues values = new ParquetValues(reader.getFileMetaData());
      Set<String> encrypted = new TreeSet<>();
      if (reader.getFileMetaData().getEncryptionType() == EncryptionType.ENCRYPTED_FOOTER) {
        encrypted.add("the footer");
      }
      List<StoredRow> rows = new ArrayList<>();
      for (BlockMetaData block : reader.getRowGroups()) {
        block.getColumns().stream()
            .filter(ColumnChunkMetaData::isEncrypted)
            .forEach(chunk -> encrypted.add(chunk.getPath().toArray()[0].toLowerCase(Locale.ROOT)));
        org.apache.parquet.io.RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(reader.readNextRowGroup(), new GroupRecordConverter(schema));
        for (long i = 0; i < block.getRowCount(); i++) {
          rows.add(new StoredRow(values.struct(records.read()), encrypted));
        }
      }
      return rows;
    }
  }

  private Map<String, Object> struct(Group group) {
    List<String> names = group.getType().getFields().stream().map(Type::getName).toList();
    return Values.struct(names, field -> optional(group, field));
  }

  private Object optional(Group group, int field) {
    return group.getFieldRepetitionCount(field) == 0 ? null : value(group, field, 0);
  }

  private Object value(Group parent, int field, int index) {
    Type type = parent.getType().getType(field);
    if (type.isPrimitive()) {
      return primitive(parent, field, index, type.asPrimitiveType());
    }
    Group group = parent.getGroup(field, index);
    if (type.getLogicalTypeAnnotation() == null) {
      return struct(group);
    }
    boolean isList = type.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
    Type repeated = group.getType().getType(0);
    List<Object> parts = new ArrayList<>();
    for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
      if (!isList) {
        Group entry = group.getGroup(0, i);
        parts.add(Arrays.asList(optional(entry, 0), optional(entry, 1)));
      } else if (repeated.isPrimitive() || repeated.getName().equals("array")) {
        // An old form of list, in which the repeated field is the element.
        parts.add(value(group, 0, i));
      } else {
        parts.add(optional(group.getGroup(0, i), 0));
      }
    }
    return isList ? parts : Values.map(parts);
  }

  private Object primitive(Group group, int field, int index, PrimitiveType type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    boolean unsigned = annotation instanceof IntLogicalTypeAnnotation whole && !whole.isSigned();
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.getBoolean(field, index);
      case FLOAT -> Values.number(group.getFloat(field, index));
      case DOUBLE -> Values.number(group.getDouble(field, index));
      case INT32 -> {
        int value = group.getInteger(field, index);
        yield integer(annotation, unsigned ? Integer.toUnsignedLong(value) : value);
      }
      case INT64 -> {
        long value = group.getLong(field, index);
        yield unsigned ? new BigDecimal(Long.toUnsignedString(value)) : integer(annotation, value);
      }
      case INT96 -> int96(NanoTime.fromBinary(group.getInt96(field, index)));
      default -> {
        byte[] bytes = group.getBinary(field, index).getBytes();
        yield annotation instanceof DecimalLogicalTypeAnnotation decimal
            ? Values.number(new BigDecimal(new BigInteger(bytes), decimal.getScale()))
            : Values.bytes(bytes, 0, bytes.length);
      }
    };
  }

  private Object integer(LogicalTypeAnnotation annotation, long value) {
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return Values.number(BigDecimal.valueOf(value, decimal.getScale()));
    } else if (annotation instanceof DateLogicalTypeAnnotation) {
      Instant day = Values.startOfDay(value);
      boolean proleptic = Boolean.parseBoolean(metadata.get("writer.date.proleptic"));
      return new Values.Time(
          proleptic ? Values.proleptic(day) : Values.hybrid(day),
          Values.proleptic(day),
          sparkRebases("legacyDateTime") ? Values.hybrid(day) : Values.proleptic(day));
    } else if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      Instant time = Instant.EPOCH.plus(value, ChronoUnit.valueOf(timestamp.getUnit().name()));
      ZoneId zone = timestamp.isAdjustedToUTC() ? ZoneId.systemDefault() : ZoneOffset.UTC;
      String wallClock = Values.proleptic(shifted(time, zone));
      return new Values.Time(wallClock, wallClock, inSpark(time, "legacyDateTime"));
    }
    return annotation instanceof TimeLogicalTypeAnnotation time
        ? LocalTime.MIDNIGHT.plus(value, ChronoUnit.valueOf(time.getUnit().name()))
        : Values.number(value);
  }

  /**
   * Hive shifts an INT96 only if parquet-mr wrote it: to the zone in the footer, or else to its
   * own. It takes the offset from {@code java.util.TimeZone} unless the footer shows a newer Hive.
   * Trino always shifts to its own zone.
   */
  private Values.Time int96(NanoTime stored) {
    long day = LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, stored.getJulianDay()).toEpochDay();
    Instant time = Values.startOfDay(day).plusNanos(stored.getTimeOfDayNanos());
    String named = metadata.get("writer.time.zone");
    ZoneId zone = named == null ? ZoneId.systemDefault() : ZoneId.of(named);
    String legacy = metadata.getOrDefault("writer.zone.conversion.legacy", "" + (named == null));
    Instant inHive = time;
    if (createdBy.startsWith("parquet-mr")) {
      inHive =
          Boolean.parseBoolean(legacy)
              ? time.plusMillis(TimeZone.getTimeZone(zone).getOffset(time.toEpochMilli()))
              : shifted(time, zone);
    }
    return new Values.Time(
        Values.hybrid(inHive),
        Values.proleptic(shifted(time, ZoneId.systemDefault())),
        inSpark(time, "legacyINT96"));
  }

  private static Instant shifted(Instant time, ZoneId zone) {
    return time.plusSeconds(zone.getRules().getOffset(time).getTotalSeconds());
  }

  private String inSpark(Instant time, String legacyKey) {
    return time + (time.isBefore(YEAR_1900) && sparkRebases(legacyKey) ? " rebased" : "");
  }

  private boolean sparkRebases(String legacyKey) {
    return metadata.containsKey("org.apache.spark." + legacyKey)
        || metadata.getOrDefault("org.apache.spark.version", "").startsWith("2.");
  }
}
