package org.apache.spark.sql.hive.bucketing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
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
  }

  @Test
  void refusesToRenameAPartition() {
    DB.spark.range(10).toDF("k").write().parquet(folder.resolve("m=01").toString());
    create("k BIGINT, m INT", "STORED AS PARQUET PARTITIONED BY (m)");
    DB.run("MSCK REPAIR TABLE " + table);
    assertRefused("m=01 would be renamed");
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
