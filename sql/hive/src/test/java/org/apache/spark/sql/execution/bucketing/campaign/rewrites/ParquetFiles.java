package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Collectors;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;

/** Writes a file with parquet-java, and gives it the footer of another writer. */
final class ParquetFiles {
  private static final String JAVA = "parquet-mr version 1.13.1 (build db4183109d5b)";
  private static final String SPARK_VERSION = "org.apache.spark.version";

  private record Author(String createdBy, Map<String, String> metadata) {}

  private ParquetFiles() {}

  static void write(FileContent content, Path file, Dice dice) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            content.columns().stream()
                .map(column -> column.stored().formatted(column.name()))
                .collect(Collectors.joining(" ", "message m { ", " }")));
    Author author = author(content.risk(), schema, dice);
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(StoredTable.HADOOP)
            .withType(schema)
            .withExtraMetaData(author.metadata)
            .withDictionaryEncoding(dice.oneIn(2))
            .withPageSize(4096);
    if (content.risk() == Risk.ENCRYPTED) {
      FileEncryptionProperties.Builder encryption = Keys.parquetEncryption(content.secretColumn());
      builder.withEncryption(
          (dice.oneIn(3) ? encryption : encryption.withPlaintextFooter()).build());
    }
    try (ParquetWriter<Group> writer = builder.build()) {
      for (List<Object> row : content.rows()) {
        Group group = new SimpleGroup(schema);
        fill(group, row);
        writer.write(group);
      }
    }
    if (content.risk() != Risk.ENCRYPTED) {
      ParquetFooter footer = new ParquetFooter(file);
      footer.setCreatedBy(author.createdBy);
      if (content.risk() == Risk.FALSE_STATISTICS && dice.oneIn(2)) {
        footer.falsifyStatistics();
      } else if (content.risk() == Risk.FALSE_STATISTICS) {
        footer.falsifyPageIndex();
      }
      footer.save();
    }
  }

  private static Author author(Risk risk, MessageType schema, Dice dice) {
    String zone = TimeZone.getDefault().getID();
    List<Author> inUtc =
        List.of(
            new Author("parquet-cpp-arrow version 17.0.0", Map.of()),
            new Author("impala version 4.1.0 (build 1)", Map.of()),
            hive("UTC"));
    if (risk == Risk.OTHER_ZONE) {
      return dice.oneIn(4) ? hive("Asia/Tokyo") : dice.pick(inUtc);
    }
    List<Author> authors =
        new ArrayList<>(
            List.of(
                hive(zone),
                new Author(JAVA, Map.of()),
                new Author(JAVA, Map.of(SPARK_VERSION, "3.5.1")),
                new Author(JAVA, Map.of(SPARK_VERSION, "2.4.8")),
                new Author("parquet-mr-trino version 434 (build n/a)", Map.of())));
    if (zone.equals("UTC") || !schema.toString().contains("int96")) {
      authors.addAll(inUtc);
    }
    return dice.pick(authors);
  }

  private static Author hive(String zone) {
    return new Author(
        JAVA,
        Map.of(
            "writer.time.zone", zone,
            "writer.date.proleptic", "false",
            "writer.zone.conversion.legacy", "false"));
  }

  private static void fill(Group group, List<?> fields) {
    for (int i = 0; i < fields.size(); i++) {
      Type type = group.getType().getType(i);
      Object value = fields.get(i);
      if (value instanceof String text) {
        add(group, i, type.asPrimitiveType(), text);
      } else if (value instanceof List<?> parts && type.getLogicalTypeAnnotation() == null) {
        fill(group.addGroup(i), parts);
      } else if (value instanceof List<?> parts) {
        Group collection = group.addGroup(i);
        boolean isList = type.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
        for (Object part : parts) {
          fill(collection.addGroup(0), isList ? Collections.singletonList(part) : (List<?>) part);
        }
      }
    }
  }

  private static void add(Group group, int field, PrimitiveType type, String value) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, Boolean.parseBoolean(value));
      case FLOAT -> group.add(field, Float.parseFloat(value));
      case DOUBLE -> group.add(field, Double.parseDouble(value));
      case INT32 -> group.add(field, integer(type, value).intValue());
      case INT64 -> group.add(field, integer(type, value).longValue());
      case INT96 -> {
        LocalDateTime time = LocalDateTime.ofInstant(ColumnTypes.inUtc(value), ZoneOffset.UTC);
        int day = (int) time.getLong(JulianFields.JULIAN_DAY);
        group.add(field, new NanoTime(day, time.toLocalTime().toNanoOfDay()));
      }
      default -> group.add(field, Binary.fromConstantByteArray(bytes(type, value)));
    }
  }

  private static byte[] bytes(PrimitiveType type, String value) {
    if (!(type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation)) {
      return ColumnTypes.bytes(value);
    }
    BigInteger unscaled = integer(type, value);
    byte[] bytes = new byte[Math.max(4, type.getTypeLength())];
    for (int i = 0; i < bytes.length; i++) {
      bytes[bytes.length - 1 - i] = unscaled.shiftRight(8 * i).byteValue();
    }
    return bytes;
  }

  private static BigInteger integer(PrimitiveType type, String value) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return new BigDecimal(value).setScale(decimal.getScale()).unscaledValue();
    } else if (annotation instanceof DateLogicalTypeAnnotation) {
      return BigInteger.valueOf(LocalDate.parse(value).toEpochDay());
    } else if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      Instant time = ColumnTypes.inUtc(value);
      long nanosPerUnit = ChronoUnit.valueOf(timestamp.getUnit().name()).getDuration().toNanos();
      return BigInteger.valueOf(
          time.getEpochSecond() * (1_000_000_000 / nanosPerUnit) + time.getNano() / nanosPerUnit);
    }
    return new BigInteger(value);
  }
}
