package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.EncryptionVariant;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;

/** Reads a file's values with ORC's own reader, by the file's own schema. */
final class OrcValues {
  private final boolean proleptic;

  private OrcValues(boolean proleptic) {
    this.proleptic = proleptic;
  }

  /** The declared names stand in for those of old Hive, which are {@code _col0} and so on. */
  static List<StoredRow> read(Path file, List<String> declaredNames) throws IOException {
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(StoredTable.HADOOP)
            .filesystem(StoredTable.localFiles())
            .setKeyProvider(Keys.ORC)
            .useUTCTimestamp(true);
    try (org.apache.orc.Reader reader =
        OrcFile.createReader(new org.apache.hadoop.fs.Path(file.toUri()), options)) {
      OrcValues values = new OrcValues(reader.writerUsedProlepticGregorian());
      // Asking for the file's own calendar gives the numbers as they are stored.
      options.convertToProlepticGregorian(values.proleptic);
      TypeDescription schema = reader.getSchema();
      List<String> names =
          schema.getFieldNames().contains("_col0")
              ? declaredNames.subList(0, schema.getChildren().size())
              : schema.getFieldNames();
      Set<String> encrypted = new TreeSet<>();
      for (EncryptionVariant variant : reader.getEncryptionVariants()) {
        encrypted.add(variant.getRoot().getFullFieldName().toLowerCase(Locale.ROOT));
      }
      List<StoredRow> rows = new ArrayList<>();
      VectorizedRowBatch batch = schema.createRowBatch(64);
      try (org.apache.orc.RecordReader records = reader.rows()) {
        while (records.nextBatch(batch)) {
          for (int row = 0; row < batch.size; row++) {
            rows.add(new StoredRow(values.struct(names, batch.cols, schema, row), encrypted));
          }
        }
      }
      return rows;
    }
  }

  private Map<String, Object> struct(
      List<String> names, ColumnVector[] fields, TypeDescription type, int row) {
    return Values.struct(names, i -> value(fields[i], type.getChildren().get(i), row));
  }

  private Object value(ColumnVector vector, TypeDescription type, int position) {
    int row = vector.isRepeating ? 0 : position;
    if (!vector.noNulls && vector.isNull[row]) {
      return null;
    }
    return switch (type.getCategory()) {
      case BOOLEAN -> ((LongColumnVector) vector).vector[row] != 0;
      case BYTE, SHORT, INT, LONG -> Values.number(((LongColumnVector) vector).vector[row]);
      // ORC also calls 0.0 and -0.0 one repeated value, but it has filled in each of them.
      case FLOAT, DOUBLE -> Values.number(((DoubleColumnVector) vector).vector[position]);
      case DECIMAL ->
          Values.number(
              ((DecimalColumnVector) vector).vector[row].getHiveDecimal().bigDecimalValue());
      case DATE -> time(Values.startOfDay(((LongColumnVector) vector).vector[row]));
      case TIMESTAMP -> time(instant(vector, row));
      case TIMESTAMP_INSTANT -> {
        Instant instant = instant(vector, row);
        ZoneOffset offset = ZoneId.systemDefault().getRules().getOffset(instant);
        yield time(instant.plusSeconds(offset.getTotalSeconds()));
      }
      case STRUCT -> struct(type.getFieldNames(), ((StructColumnVector) vector).fields, type, row);
      case LIST, MAP -> collection((MultiValuedColumnVector) vector, type.getChildren(), row);
      default -> {
        BytesColumnVector bytes = (BytesColumnVector) vector;
        yield bytes.length[row] == 0
            ? ""
            : Values.bytes(bytes.vector[row], bytes.start[row], bytes.length[row]);
      }
    };
  }

  private Object collection(MultiValuedColumnVector vector, List<TypeDescription> types, int row) {
    List<Object> parts = new ArrayList<>();
    for (int i = (int) vector.offsets[row]; i < vector.offsets[row] + vector.lengths[row]; i++) {
      parts.add(
          vector instanceof MapColumnVector map
              ? Arrays.asList(value(map.keys, types.get(0), i), value(map.values, types.get(1), i))
              : value(((ListColumnVector) vector).child, types.get(0), i));
    }
    return vector instanceof MapColumnVector ? Values.map(parts) : parts;
  }

  private static Instant instant(ColumnVector vector, int row) {
    TimestampColumnVector times = (TimestampColumnVector) vector;
    return Instant.ofEpochSecond(Math.floorDiv(times.time[row], 1000), times.nanos[row]);
  }

  /** Hive and Spark go by the calendar that the file names. Trino takes the number as it is. */
  private Values.Time time(Instant wallClock) {
    String spelt = proleptic ? Values.proleptic(wallClock) : Values.hybrid(wallClock);
    return new Values.Time(spelt, Values.proleptic(wallClock), spelt);
  }
}
