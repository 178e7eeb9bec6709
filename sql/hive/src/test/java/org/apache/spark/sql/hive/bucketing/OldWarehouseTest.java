package org.apache.spark.sql.hive.bucketing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.protocol.TJSONProtocol;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens a warehouse that release 0.1.0 wrote. Its statements, run without buckets, give the right
 * rows.
 */
class OldWarehouseTest {
  private static final Warehouse DB = new Warehouse();
  private static final File OLD = FileUtils.toFile(Resources.getResource("warehouse-0.1.0"));

  @BeforeAll
  static void open() throws Exception {
    File tables = Sessions.scratch().toFile();
    FileUtils.copyDirectory(new File(OLD, "tables"), tables);
    TDeserializer thrift = new TDeserializer(new TJSONProtocol.Factory());
    for (File entries : new File(OLD, "metastore").listFiles()) {
      List<String> lines =
          Files.readString(entries.toPath())
              .replace("${tables}", "file:" + tables)
              .lines()
              .toList();
      Table table = new Table();
      thrift.fromString(table, lines.get(0));
      table.setDbName(DB.database);
      List<Partition> partitions = new ArrayList<>();
      for (String line : lines.subList(1, lines.size())) {
        Partition partition = new Partition();
        thrift.fromString(partition, line);
        partition.setDbName(DB.database);
        partitions.add(partition);
      }
      new Metastore(DB).add(table, partitions);
    }
    for (String statement :
        Files.readString(new File(OLD, "statements.sql").toPath()).split(";\n")) {
      if (!statement.startsWith("ALTER")) {
        DB.twin.sql(statement.replaceAll("CLUSTERED BY .*? BUCKETS", ""));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "hive1, 5, 1",
    "hive2, '\"é5\"', 1",
    "native, 5, 1",
    "json, '\"\ufffd5\"', 1",
    "halfway, 5, 2"
  })
  void tablesWithExactKeysAreStillProven(String table, String key, int namesOpened) {
    assertThat(OpenedFiles.during(() -> DB.run("EXPLAIN " + join(table)))).isEmpty();
    assertThat(OpenedFiles.during(() -> DB.run("SELECT * FROM " + table + " WHERE k = " + key)))
        .hasSize(namesOpened);
    DB.query("SELECT * FROM " + table + " WHERE k = " + key);
    DB.query(join(table)).inPlace();
  }

  @Test
  void aChangeOfLayoutGoesOn() {
    Outcome rebucket = DB.run("REBUCKET TABLE halfway");
    assertThat(rebucket.column("action")).containsExactly("rewritten", "skipped");
    assertThat(rebucket.column("published")).containsOnly(true);
    DB.query(join("halfway")).inPlace();
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "rcfile", "dates"})
  void intactTablesWithoutProofAreVerifiedAndKept(String table) {
    assertThat(OpenedFiles.during(() -> DB.run("EXPLAIN " + join(table))))
        .hasSize(table.equals("rcfile") ? 2 : 4);
    DB.query(join(table)).inPlace();
    assertThat(DB.run("REBUCKET TABLE " + table).column("action")).containsExactly("skipped");
    assertThat(OpenedFiles.during(() -> DB.run("REBUCKET TABLE " + table + " DRY RUN"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"newline", "days", "bytes", "millis"})
  void tablesWithAlteredKeysGiveTheRightRowsUntilRebucketMendsThem(String table) {
    String groups = "SELECT hex(string(k)), count(*) FROM " + table + " GROUP BY k";
    DB.query(groups).shuffles(1);
    if (table.equals("days")) {
      DB.query("SELECT v FROM days WHERE k = DATE '1582-10-15'");
    }
    assertThat(DB.run("CHECK BUCKETS " + table).column("valid")).containsExactly(false);
    assertThat(DB.run("REBUCKET TABLE " + table).column("action")).containsExactly("rewritten");
    DB.assertLabelsTrue(table);
    DB.query(groups).shuffles(0);
    DB.query(join(table)).inPlace();
  }

  @Test
  void anAlteredSortColumnCostsOnlyItsPartOfTheOrder() {
    String ranks = "SELECT k, j, rank() OVER (PARTITION BY k ORDER BY t, j) FROM sorted";
    assertThat(OpenedFiles.during(() -> DB.run("EXPLAIN " + ranks))).isEmpty();
    DB.query(ranks).shuffles(0).shows("PartialSort");
    assertThat(DB.run("REBUCKET TABLE sorted").column("action")).containsExactly("rewritten");
    assertThat(DB.query(ranks).inPlace().plan()).doesNotContain("PartialSort");
  }

  private static String join(String table) {
    return "SELECT a.v, b.v AS w FROM %s a JOIN %1$s b ON a.k = b.k".formatted(table);
  }
}
