package org.apache.spark.sql.hive.bucketing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** REBUCKET keeps what the files hold, or refuses before it changes anything. */
class RewriteGuardTest {
  private static final Warehouse DB = new Warehouse();
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static final String COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','";

  private final String table = "t" + TABLES.incrementAndGet();
  private final Path folder = Sessions.scratch().resolve(table);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "parquet | STORED AS PARQUET | k BIGINT, s ARRAY<STRUCT<a: BIGINT, b: BIGINT>> | extra",
        "parquet | USING parquet | k BIGINT, extra BIGINT, s ARRAY<STRUCT<a: BIGINT>> | s.b",
        "orc | STORED AS ORC | k BIGINT, renamed BIGINT, s ARRAY<STRUCT<a: BIGINT, b: BIGINT>> | extra",
        "orc | USING orc | k BIGINT, extra BIGINT, s ARRAY<STRUCT<b: BIGINT>> | s.a"
      })
  void refusesToDropAColumn(String format, String storage, String columns, String lost) {
    write(format, "id AS K, id * 2 AS extra, array(struct(id AS a, id AS b)) AS s");
    create(columns, storage);
    assertRefused("has the column " + lost + ",");
  }

  @ParameterizedTest
  @CsvSource({"parquet, K", "orc, K", "orc, _col0"})
  void takesFilesThatLackAColumnOrSpellItOtherwise(String format, String name) {
    write(format, "id AS " + name);
    create("k BIGINT, later STRING", "STORED AS " + format);
    assertRewritten(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        COMMAS + "| 1,a | x3,c | 'x3' in the column k",
        COMMAS + "| 1,a | 3,c,d | 'd' after the table's last column",
        "USING csv | 1,a | x3,c | 'x3' in the column k",
        "USING csv | 1,a | 3,c,d | 'd' after the table's last column",
        "USING json | {\"k\":1} | {\"k\":\"x3\"} | 'x3' in the column k"
      })
  void refusesToDropText(String storage, String good, String bad, String lost) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("part"), List.of(good, bad));
    create("k INT, v STRING", storage);
    assertRefused(lost);
  }

  @ParameterizedTest
  @ValueSource(strings = {COMMAS, "USING csv"})
  void takesTextWithNullsAndMissingColumns(String storage) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("part"), List.of("1,a", ",b", "3", "4,d,"));
    create("k INT, v STRING", storage);
    assertRewritten(4);
  }

  @Test
  void refusesHeaderLines() throws IOException {
    Files.write(Files.createDirectories(folder).resolve("part"), List.of("k", "a"));
    create("k STRING", COMMAS + " TBLPROPERTIES ('skip.header.line.count' = '1')");
    assertRefused("skip.header.line.count");
  }

  @Test
  void refusesATableThatAStreamWrote() throws Exception {
    write("parquet", "id AS k");
    DB.spark
        .readStream()
        .schema("k BIGINT")
        .parquet(folder.toString())
        .writeStream()
        .option("checkpointLocation", Sessions.scratch().toString())
        .trigger(Trigger.AvailableNow())
        .toTable(DB.database + "." + table)
        .awaitTermination();
    DB.run("ALTER TABLE " + table + " CLUSTERED BY (k) INTO 2 BUCKETS");
    assertRefused("_spark_metadata");
    assertThat(DB.spark.table(table).count()).isEqualTo(10);

    DB.run("INSERT OVERWRITE " + table + " VALUES (1), (2)");
    assertThat(DB.entries(table, "")).doesNotContain("_spark_metadata");
    assertThat(DB.spark.table(table).count()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"INT, 01, 1", "DATE, 2024-1-5, 2024-01-05", "'DECIMAL(4, 2)', 1.5, 1.50"})
  void keepsEachPartitionsNameAndLocation(String type, String odd, String usual) {
    DB.spark.range(10).toDF("k").write().parquet(folder.resolve("m=" + odd).toString());
    DB.spark.range(10, 30).toDF("k").write().parquet(folder.resolve("m=" + usual).toString());
    create("k BIGINT, m " + type, "STORED AS PARQUET PARTITIONED BY (m)");
    DB.run("MSCK REPAIR TABLE " + table);
    List<Row> partitions = DB.run("SHOW PARTITIONS " + table).rows();
    assertThat(DB.run("REBUCKET TABLE " + table).column("published")).containsExactly(true, true);
    assertThat(DB.run("SHOW PARTITIONS " + table).rows()).hasSize(2).isEqualTo(partitions);
    assertThat(DB.spark.read().parquet(folder.resolve("m=" + odd).toString()).count())
        .isEqualTo(10);
    assertThat(DB.spark.read().parquet(folder.resolve("m=" + usual).toString()).count())
        .isEqualTo(20);
    DB.assertLabelsTrue(table);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        COMMAS + "| DECIMAL(5, 1) | 1,2.50 | 1,2.55 | cuts short",
        COMMAS + "| INT | 1,2.0 | 1,2.5 | cuts short",
        COMMAS
            + "| TIMESTAMP | 1,2024-01-05 10:00:00.123456000 | 1,2024-01-05 10:00:00.123456789 | cuts short",
        COMMAS
            + " COLLECTION ITEMS TERMINATED BY ';' | ARRAY<INT> | 1,1;\\N;3 | 1,1;oops;3 | cuts short",
        COMMAS
            + " COLLECTION ITEMS TERMINATED BY ';' | STRUCT<x: INT> | 1,5 | 1,5;extra | cuts short",
        COMMAS
            + " COLLECTION ITEMS TERMINATED BY ';' MAP KEYS TERMINATED BY ':' | MAP<STRING, STRING> | 1,z:1;a:long:er;m: | 1,a:1;a:2 | cuts short",
        "USING json | ARRAY<DECIMAL(3, 1)> | {'v':[1.20]} | {'v':[1.26]} | cuts short",
        "USING csv OPTIONS (comment '#') | STRING | 1,a#b | # note | comment lines",
        "USING csv | DATE | 1,2024-01-05 | 1,2024-01-05 10:00:00 | the column v",
        "USING json | STRING | {\"k\":1,\"v\":{\"a\":1},\"x\":null} | {\"k\":1,\"x\":2} | the field x,",
        "USING json | ARRAY<STRUCT<a: INT>> | {\"v\":[{\"a\":1}]} | {\"v\":[{\"a\":1,\"b\":2}]} | the field v.b,",
        "USING json | INT | {'k':1} | {\"k\":1, | malformed"
      })
  void tellsWhatATypeKeepsFromWhatItLoses(
      String storage, String type, String kept, String lost, String loss) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("first"), List.of(kept));
    create("k INT, v " + type, storage);
    assertRewritten(1);
    Files.write(folder.resolve("second"), List.of(lost));
    assertRefused(loss);
  }

  @ParameterizedTest
  @CsvSource({"AVRO, the column v", "RCFILE, last column", "SEQUENCEFILE, last column"})
  void looksIntoHivesOtherFormats(String format, String loss) {
    DB.run(
        "CREATE TABLE %s_wide STORED AS %s LOCATION '%s' AS SELECT id AS k, 'a' AS v FROM range(9)"
            .formatted(table, format, folder));
    create("k BIGINT", "STORED AS " + format);
    assertRefused(loss);
    DB.run("DROP TABLE " + table);
    create("k BIGINT, v STRING", "STORED AS " + format);
    assertRewritten(9);
  }

  @Test
  void refusesAnOrcColumnThatTheTableReadsAsANarrowerType() {
    write("orc", "id AS k, id * 3000000000 AS v");
    create("k BIGINT, v INT", "STORED AS ORC");
    assertRefused("v of type bigint, which the table reads as int");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "csv | TIMESTAMP | 1,2024-01-05 01:02:03.123456",
        "json | TIMESTAMP_NTZ | {'k':1,'v':'2024-01-05 01:02:03.123456'}",
        "csv | STRING | `1,  x `",
        "csv | CHAR(5) | 1,x"
      })
  void keepsWhatTheWriterWouldTrim(String format, String type, String line) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("part"), List.of(line));
    create("k INT, v " + type, "USING " + format);
    List<Row> before = DB.run("SELECT string(v) FROM " + table).rows();
    assertRewritten(1);
    assertThat(DB.run("SELECT string(v) FROM " + table).rows()).isEqualTo(before);
  }

  @Test
  void refusesWhatTheFormatWouldNotGiveBack() throws IOException {
    Files.write(Files.createDirectories(folder).resolve("part"), List.of("1,ab"));
    create("k INT, v BINARY", "USING csv");
    assertThat(DB.refuses("REBUCKET TABLE " + table, "BUCKET_REWRITE_WOULD_LOSE_DATA"))
        .contains("does not give back");
    assertThat(DB.files(table, "")).containsExactly("part");
    Files.write(folder.resolve("part"), new byte[] {'1', ',', (byte) 0xe9});
    assertRefused("not valid UTF-8");
  }

  @Test
  void refusesAFormatThatItCannotLookInto() {
    DB.spark.range(3).toDF("k").write().option("rowTag", "r").xml(folder.toString());
    create("k BIGINT", "USING xml OPTIONS (rowTag 'r')");
    assertRefused("is read by xml");
  }

  @ParameterizedTest
  @CsvSource({
    "PARQUET, 123456000, false",
    "PARQUET, 123456789, true",
    "ORC, 123456000, false",
    "ORC, 123456789, true"
  })
  void refusesToCutNanoseconds(String format, int nanos, boolean refused) throws IOException {
    org.apache.hadoop.fs.Path file = new org.apache.hadoop.fs.Path(folder + "/part");
    Configuration conf = DB.spark.sessionState().newHadoopConf();
    if (format.equals("ORC")) {
      TypeDescription schema = TypeDescription.fromString("struct<k:bigint,t:timestamp>");
      try (Writer writer =
          OrcFile.createWriter(file, OrcFile.writerOptions(conf).setSchema(schema))) {
        VectorizedRowBatch batch = schema.createRowBatch();
        ((TimestampColumnVector) batch.cols[1]).nanos[batch.size++] = nanos;
        writer.addRowBatch(batch);
      }
    } else {
      MessageType schema =
          MessageTypeParser.parseMessageType("message m { optional int64 k; optional int96 t; }");
      try (ParquetWriter<Group> writer =
          ExampleParquetWriter.builder(file).withConf(conf).withType(schema).build()) {
        writer.write(
            new SimpleGroup(schema).append("k", 1L).append("t", new NanoTime(2460000, nanos)));
      }
    }
    create("k BIGINT, t TIMESTAMP", "STORED AS " + format);
    if (refused) {
      assertRefused("nanoseconds");
    } else {
      assertRewritten(1);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"INSERT OVERWRITE %s PARTITION (p = 1) VALUES (1, 'a')", "REBUCKET TABLE %s"})
  void aRewrittenPartitionTakesTheTablesDelimiter(String rewrite) {
    create("k INT, v STRING", "PARTITIONED BY (p INT) " + COMMAS);
    DB.run("INSERT INTO " + table + " PARTITION (p = 1) VALUES (1, 'a')");
    DB.run("ALTER TABLE " + table + " SET SERDEPROPERTIES ('field.delim' = '|')");
    String append = "INSERT INTO " + table + " PARTITION (p = 1) VALUES (2, 'b')";
    DB.refuses(append, "BUCKET_WRITE_UNSUPPORTED");
    DB.run("ALTER TABLE " + table + " CLUSTERED BY (k) INTO 3 BUCKETS");
    DB.run(rewrite.formatted(table));
    DB.run(append);
    assertThat(DB.run("TABLE " + table).rows())
        .containsExactlyInAnyOrder(RowFactory.create(1, "a", 1), RowFactory.create(2, "b", 1));
  }

  private void write(String format, String columns) {
    DB.spark
        .sql("SELECT " + columns + " FROM range(10)")
        .write()
        .format(format)
        .save(folder.toString());
  }

  private void create(String columns, String storage) {
    DB.run("CREATE TABLE %s (%s) %s LOCATION '%s'".formatted(table, columns, storage, folder));
    DB.run("ALTER TABLE " + table + " CLUSTERED BY (k) INTO 2 BUCKETS");
  }

  private void assertRefused(String loss) {
    List<String> before = DB.files(table, "");
    for (String mode : List.of(" DRY RUN", "")) {
      assertThat(DB.refuses("REBUCKET TABLE " + table + mode, "BUCKET_REWRITE_WOULD_LOSE_DATA"))
          .contains(loss);
    }
    assertThat(DB.files(table, "")).isEqualTo(before);
  }

  private void assertRewritten(int rows) {
    List<String> before = Outcome.sorted(DB.run("TABLE " + table).rows());
    assertThat(DB.run("REBUCKET TABLE " + table).column("action")).containsExactly("rewritten");
    assertThat(Outcome.sorted(DB.run("TABLE " + table).rows())).hasSize(rows).isEqualTo(before);
  }
}
