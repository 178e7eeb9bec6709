package org.apache.spark.sql.execution.bucketing.table.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.execution.bucketing.testing.ExternalTable;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rewrite stores each value so that other engines read in the new file what they read before. */
class RewrittenFormsTest {
  private static final Warehouse DB = new Warehouse();
  private static final String LOS_ANGELES = "America/Los_Angeles";
  private static final String WRITE_MODE = "spark.sql.parquet.datetimeRebaseModeInWrite";

  private final TimeZone zoneBefore = TimeZone.getDefault();
  private final ExternalTable table = new ExternalTable(DB);

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(zoneBefore);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", nested ARRAY<INT>"})
  void hivesZoneStaysInTheFooter(String columnForParquetsOwnWriter) throws IOException {
    writeInt96("hive", Map.of("writer.time.zone", LOS_ANGELES));
    table.create("k BIGINT, t TIMESTAMP" + columnForParquetsOwnWriter, "STORED AS PARQUET", 1);
    DB.with(
        "spark.sql.parquet.outputTimestampType",
        "TIMESTAMP_MILLIS",
        () -> table.assertRewritten(1));
    assertThat(footer().getKeyValueMetaData()).containsEntry("writer.time.zone", LOS_ANGELES);
    assertThat(footer().getSchema().toString()).contains("int96 t");
  }

  @Test
  void filesOfTwoZonesBecomeOneOnlyWhereHiveReadsThemAlike() throws IOException {
    writeInt96("hive", Map.of("writer.time.zone", LOS_ANGELES));
    writeInt96("spark", Map.of());
    table.create("k BIGINT, t TIMESTAMP", "STORED AS PARQUET", 1);
    table.assertRefused("(MIXED_FILES)");
    TimeZone.setDefault(TimeZone.getTimeZone(LOS_ANGELES));
    table.assertRewritten(2);
  }

  @Test
  void wallClocksStayWallClocksBesideInstants() {
    TimeZone.setDefault(TimeZone.getTimeZone(LOS_ANGELES));
    DB.with(
        "spark.sql.parquet.outputTimestampType",
        "TIMESTAMP_MICROS",
        () ->
            table.write(
                "parquet",
                "id AS k, timestamp_seconds(id) AS instant, array(TIMESTAMP_NTZ '2024-03-10 02:30:00') AS clocks"));
    table.create("k BIGINT, instant TIMESTAMP, clocks ARRAY<TIMESTAMP>", "STORED AS PARQUET", 1);
    table.assertRewritten(10);
    assertThat(footer().getSchema().toString())
        .contains("instant (TIMESTAMP(MICROS,true))", "element (TIMESTAMP(MICROS,false))");

    String old = "array(TIMESTAMP '1000-01-01')";
    DB.with(WRITE_MODE, "LEGACY", () -> DB.run("UPDATE " + table.name + " SET clocks = " + old));
    assertThat(DB.run("SELECT k FROM " + table.name + " WHERE clocks = " + old).rows()).hasSize(10);
  }

  @Test
  void anOldDateStaysInItsCalendarWhateverTheSessionWrites() {
    String old = "id AS k, DATE '0001-01-01' AS d";
    DB.with(WRITE_MODE, "LEGACY", () -> table.write("parquet", old));
    table.create("k BIGINT, d DATE", "STORED AS PARQUET", 1);
    DB.with(WRITE_MODE, "EXCEPTION", () -> table.assertRewritten(10));
    assertThat(footer().getKeyValueMetaData()).containsKey("org.apache.spark.legacyDateTime");

    table.write("parquet", "id AS k, DATE '2024-01-01' AS d");
    table.assertRewritten(20);
    table.write("parquet", old);
    table.assertRefused("(MIXED_FILES)");
  }

  @Test
  void decimalsAndCompressionStayReadableForOldHive() throws IOException {
    DB.with(
        "spark.sql.parquet.writeLegacyFormat",
        true,
        () -> table.write("parquet", "id AS k, CAST(id AS DECIMAL(5, 2)) AS v"));
    table.create("k BIGINT, v DECIMAL(5, 2)", "STORED AS PARQUET", 1);
    table.assertRewritten(10);
    assertThat(footer().getSchema().toString()).contains("fixed_len_byte_array(3) v");

    ExternalTable orc = new ExternalTable(DB);
    orc.write("orc", "id AS k", Map.of("compression", "zlib"));
    orc.create("k BIGINT", "STORED AS ORC", 1);
    orc.assertRewritten(10);
    try (Reader file = OrcFile.createReader(orc.onlyFile(), OrcFile.readerOptions(orc.conf()))) {
      assertThat(file.getCompressionKind()).isEqualTo(CompressionKind.ZLIB);
    }
  }

  @Test
  void aSummaryThatNamesTheOldFilesGoes() {
    table.write("parquet", "id AS k", Map.of("parquet.summary.metadata.level", "ALL"));
    table.create("k BIGINT", "USING parquet", 1);
    assertThat(DB.entries(table.name, "")).contains("_metadata");
    table.assertRewritten(10);
    assertThat(DB.entries(table.name, "")).doesNotContain("_metadata");
  }

  @Test
  void anOrcWallClockIsKeptOnlyInAZoneThatHasIt() throws IOException {
    TypeDescription schema = TypeDescription.fromString("struct<k:bigint,t:timestamp>");
    try (Writer writer =
        OrcFile.createWriter(
            table.file("part"), OrcFile.writerOptions(table.conf()).setSchema(schema))) {
      VectorizedRowBatch batch = schema.createRowBatch();
      ((TimestampColumnVector) batch.cols[1])
          .set(batch.size++, Timestamp.valueOf("2024-03-10 02:30:00"));
      writer.addRowBatch(batch);
    }
    table.create("k BIGINT, t TIMESTAMP", "STORED AS ORC", 1);
    TimeZone.setDefault(TimeZone.getTimeZone(LOS_ANGELES));
    table.assertRefused("'2024-03-10T02:30' in the column t");
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    table.assertRewritten(1);
  }

  @Test
  void aCsvTimeWithoutAnOffsetGetsNone() throws IOException {
    Files.write(
        Files.createDirectories(table.folder).resolve("part"), List.of("1,2024-06-01 12:00:00"));
    table.create("k INT, t TIMESTAMP", "USING csv", 1);
    DB.with("spark.sql.session.timeZone", "Asia/Tokyo", () -> table.assertRewritten(1));
    assertThat(DB.run("SELECT string(t) AS t FROM " + table.name).column("t"))
        .containsExactly("2024-06-01 12:00:00");
  }

  @Test
  void orcKeepsTheSignOfEachZero() {
    table.write("orc", "id AS k, (id - 0.5D) * 0D AS d");
    table.create("k BIGINT, d DOUBLE", "STORED AS ORC", 1);
    DB.with(
        "spark.sql.orc.enableVectorizedReader",
        false,
        () -> DB.run("DELETE FROM " + table.name + " WHERE k > 1"));
    assertThat(DB.run("TABLE " + table.name).texts()).containsExactly("[0,-0.0]", "[1,0.0]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"STORED AS ORC", "USING orc", "STORED AS TEXTFILE", "STORED AS PARQUET"})
  void aSessionThatPrefersTimestampNtzReadsAndKeepsStoredTimestamps(String storage) {
    table.create("k INT, t TIMESTAMP, p INT", storage + " PARTITIONED BY (p)", 1);
    DB.run("MSCK REPAIR TABLE " + table.name);
    DB.run("INSERT INTO " + table.name + " SELECT 1, timestamp_seconds(61), 1");
    DB.with(
        "spark.sql.timestampType",
        "TIMESTAMP_NTZ",
        () -> {
          DB.run("ALTER TABLE " + table.name + " CLUSTERED BY (k) INTO 2 BUCKETS");
          DB.run("UPDATE " + table.name + " SET p = 2");
          assertThat(DB.run("SELECT string(t) FROM " + table.name).texts())
              .containsExactly("[1970-01-01 00:01:01]");
        });
  }

  private void writeInt96(String name, Map<String, String> footer) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType("message m { optional int64 k; optional int96 t; }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(table.file(name))
            .withConf(table.conf())
            .withType(schema)
            .withExtraMetaData(footer)
            .build()) {
      writer.write(
          new SimpleGroup(schema).append("k", 1L).append("t", new NanoTime(2460000, 1000)));
    }
  }

  private FileMetaData footer() {
    return Warehouse.unchecked(
        () -> {
          try (ParquetFileReader file =
              ParquetFileReader.open(HadoopInputFile.fromPath(table.onlyFile(), table.conf()))) {
            return file.getFileMetaData();
          }
        });
  }
}
