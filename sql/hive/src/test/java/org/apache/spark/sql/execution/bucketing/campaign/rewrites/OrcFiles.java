package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.common.type.HiveDecimal;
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
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;

/** Writes a file with ORC's own writer: in UTC as Hive does, or in the JVM's zone as Spark does. */
final class OrcFiles {
  /** A double's statistics in Protocol Buffers: the tags of the minimum, maximum and sum. */
  private static final Pattern DOUBLE_STATISTICS = Pattern.compile("(?s)\\x09.{8}\\x11.{8}\\x19");

  private final boolean inUtc;

  private OrcFiles(boolean inUtc) {
    this.inUtc = inUtc;
  }

  static void write(FileContent content, Path file, Dice dice) throws IOException {
    TypeDescription schema = TypeDescription.createStruct();
    for (Column column : content.columns()) {
      schema.addField(column.name(), TypeDescription.fromString(column.stored()));
    }
    OrcFiles values = new OrcFiles(!dice.oneIn(3));
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(StoredTable.HADOOP)
            .fileSystem(StoredTable.localFiles())
            .setSchema(schema)
            .compress(CompressionKind.NONE)
            .bufferSize(4096)
            .useUTCTimestamp(values.inUtc)
            .setProlepticGregorian(dice.oneIn(3));
    if (content.risk() == Risk.ENCRYPTED) {
      options.setKeyProvider(Keys.ORC).encrypt(Keys.NAME + ":" + content.secretColumn());
    }
    VectorizedRowBatch batch = schema.createRowBatch(128);
    for (List<Object> row : content.rows()) {
      values.setFields(batch.cols, schema, batch.size++, row);
    }
    try (org.apache.orc.Writer writer =
        OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toUri()), options)) {
      writer.addRowBatch(batch);
    }
    if (content.risk() == Risk.FALSE_STATISTICS) {
      falsifyStatistics(file);
    }
  }

  /** The file is not compressed, so its statistics at every level can be overwritten in place. */
  private static void falsifyStatistics(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Matcher found = DOUBLE_STATISTICS.matcher(new String(bytes, StandardCharsets.ISO_8859_1));
    while (found.find()) {
      ParquetFooter.falseBound().get(bytes, found.start() + 1, 8);
      ParquetFooter.falseBound().get(bytes, found.start() + 10, 8);
    }
    Files.write(file, bytes);
  }

  private void setFields(ColumnVector[] vectors, TypeDescription struct, int row, List<?> fields) {
    for (int i = 0; i < fields.size(); i++) {
      set(vectors[i], struct.getChildren().get(i), row, fields.get(i));
    }
  }

  private void set(ColumnVector vector, TypeDescription type, int row, Object value) {
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[row] = true;
    } else if (value instanceof String text) {
      setPrimitive(vector, type, row, text);
    } else if (vector instanceof StructColumnVector struct) {
      setFields(struct.fields, type, row, (List<?>) value);
    } else {
      MultiValuedColumnVector collection = (MultiValuedColumnVector) vector;
      collection.offsets[row] = collection.childCount;
      collection.lengths[row] = ((List<?>) value).size();
      for (Object part : (List<?>) value) {
        int place = collection.childCount++;
        if (vector instanceof MapColumnVector map) {
          setFields(new ColumnVector[] {map.keys, map.values}, type, place, (List<?>) part);
        } else {
          set(((ListColumnVector) vector).child, type.getChildren().get(0), place, part);
        }
      }
    }
  }

  private void setPrimitive(ColumnVector vector, TypeDescription type, int row, String value) {
    if (vector instanceof LongColumnVector longs) {
      longs.vector[row] =
          switch (type.getCategory()) {
            case BOOLEAN -> Boolean.parseBoolean(value) ? 1 : 0;
            case DATE -> LocalDate.parse(value).toEpochDay();
            default -> Long.parseLong(value);
          };
    } else if (vector instanceof DoubleColumnVector doubles) {
      doubles.vector[row] = Double.parseDouble(value);
    } else if (vector instanceof DecimalColumnVector decimals) {
      decimals.set(row, HiveDecimal.create(value));
    } else if (vector instanceof TimestampColumnVector times) {
      times.set(row, inUtc ? Timestamp.from(ColumnTypes.inUtc(value)) : Timestamp.valueOf(value));
    } else {
      byte[] bytes = ColumnTypes.bytes(value);
      ((BytesColumnVector) vector).setRef(row, bytes, 0, bytes.length);
    }
  }
}
