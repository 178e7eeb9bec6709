package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.hive.metastore.TableType;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive and both Trinos read and join a table after Brigade has replaced some of its files. */
@Tag("slow")
class PublishedTablesTest {
  private static final int BUCKETS = 4;
  private static final String KEYS_TABLE = "published_keys";
  private static final Pairs KEYS = Pairs.everyKey();
  private static final Pairs MONDAY = Pairs.withValues(100, 160);
  private static final Pairs TUESDAY = Pairs.withValues(200, 260);
  private static final Pairs NEW_ROWS = Pairs.withValues(300, 350);

  private static Engine brigade;
  private static Hive hive;
  private static Engine trino434;
  private static Metastore relay;
  private static Engine trino476;

  @BeforeAll
  static void startEngines() throws IOException {
    relay = Peers.startRelay();
    trino476 = Peers.startTrino476(relay);
    trino434 = Peers.trino();
    hive = Peers.hive();
    brigade = Peers.brigade();
    brigade.run(Ddl.create(KEYS_TABLE, Ddl.buckets(BUCKETS), 2));
    brigade.run("INSERT INTO " + KEYS_TABLE + " " + KEYS.sql());
  }

  @AfterAll
  static void stopTrino476() {
    if (trino476 != null) {
      trino476.close();
    }
    if (relay != null) {
      relay.close();
    }
  }

  @Test
  void afterAPartitionIsOverwritten() {
    createWithTwoDays("overwritten", BUCKETS);

    brigade.run("INSERT OVERWRITE overwritten PARTITION (d = 'tue') " + NEW_ROWS.sql());

    assertEveryPeerReads("overwritten", Map.of("mon", MONDAY, "tue", NEW_ROWS));
  }

  @Test
  void afterRebucketingToAnotherCount() {
    createWithTwoDays("rebucketed", 6);

    brigade.run("ALTER TABLE rebucketed " + Ddl.buckets(BUCKETS));
    brigade.run("REBUCKET TABLE rebucketed");

    assertEveryPeerReads("rebucketed", Map.of("mon", MONDAY, "tue", TUESDAY));
  }

  @Test
  void afterAPartitionIsTruncatedAndFilledAgain() throws IOException, TException {
    createWithTwoDays("truncated", BUCKETS);
    makeManaged("truncated");

    brigade.run("TRUNCATE TABLE truncated PARTITION (d = 'mon')");
    brigade.run("INSERT INTO truncated PARTITION (d = 'mon') " + NEW_ROWS.sql());

    assertEveryPeerReads("truncated", Map.of("mon", NEW_ROWS, "tue", TUESDAY));
  }

  /**
   * The write changes one partition and adds two. The metastore refuses the name of the last, which
   * is longer than 767 characters.
   */
  @ParameterizedTest
  @ValueSource(strings = {"into", "overwrite"})
  void afterAWriteIsUndone(String mode) {
    String table = "undone_" + mode;
    String partitioning = "PARTITIONED BY (a STRING, b STRING, c STRING, d STRING) ";
    brigade.run(Ddl.create(table, partitioning + Ddl.buckets(BUCKETS), 2));
    brigade.run("INSERT INTO %s %s".formatted(table, inPartitions(MONDAY, "('mon')")));
    String rows = inPartitions(NEW_ROWS, "('mon'), ('tue'), (repeat('x', 200))");

    assertThatThrownBy(() -> brigade.run("INSERT %s %s %s".formatted(mode, table, rows)))
        .hasMessageContaining("BUCKET_WRITE_UNDONE");

    assertThat(hive.rows("SHOW PARTITIONS " + table))
        .containsExactly(List.of("a=mon/b=mon/c=mon/d=mon"));
    assertEveryPeerReads(table, Map.of("mon", MONDAY));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORC", "PARQUET"})
  void afterAWriteInSlices(String format) {
    String table = "sliced_" + format.toLowerCase(Locale.ROOT);
    brigade.run(
        Ddl.create(table, "PARTITIONED BY (d STRING) " + Ddl.buckets(BUCKETS), 2)
            .replace("ORC", format));
    Peers.inSlices(
        brigade,
        () ->
            brigade.run("INSERT INTO %s PARTITION (d = 'mon') %s".formatted(table, MONDAY.sql())));
    assertEveryPeerReads(table, Map.of("mon", MONDAY));
  }

  private static void createWithTwoDays(String table, int buckets) {
    brigade.run(Ddl.create(table, "PARTITIONED BY (d STRING) " + Ddl.buckets(buckets), 2));
    brigade.run("INSERT INTO %s PARTITION (d = 'mon') %s".formatted(table, MONDAY.sql()));
    brigade.run("INSERT INTO %s PARTITION (d = 'tue') %s".formatted(table, TUESDAY.sql()));
  }

  /** Hive 4's metastore makes every new table external, and Spark truncates only managed ones. */
  private static void makeManaged(String name) throws IOException, TException {
    Table table = StoredTables.get(name);
    table.setTableType(TableType.MANAGED_TABLE.name());
    table
        .getParameters()
        .keySet()
        .removeAll(List.of("EXTERNAL", "TRANSLATED_TO_EXTERNAL", "external.table.purge"));
    StoredTables.replace(table);
    brigade.run("REFRESH TABLE " + name);
  }

  /** A query that gives the rows once for each name, with the name in four partition columns. */
  private static String inPartitions(Pairs rows, String names) {
    return "SELECT k, v, s, s, s, s FROM (%s) AS p(k, v) CROSS JOIN (VALUES %s) AS n(s)"
        .formatted(rows.sql(), names);
  }

  /** Each engine must also rely on the buckets, or its answers would say nothing about them. */
  private static void assertEveryPeerReads(String table, Map<String, Pairs> days) {
    List<List<String>> rows = new ArrayList<>();
    List<List<String>> joined = new ArrayList<>();
    days.forEach(
        (day, pairs) -> {
          pairs.rows().forEach(row -> rows.add(List.of(row.get(0), row.get(1), day)));
          joined.addAll(pairs.join(KEYS));
        });
    String scan = "SELECT k, v, d FROM " + table;
    String join = Pairs.joinQuery(table, KEYS_TABLE);

    assertThat(hive.onTez().rows(scan))
        .as("rows in Hive")
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(hive.onMapReduce().explain(join)).contains("Sorted Merge Bucket Map Join");
    assertThat(hive.rows(join)).as("join in Hive").containsExactlyInAnyOrderElementsOf(joined);

    List<List<String>> buckets =
        brigade.rows("SELECT v, hive_bucket(2, %d, k) FROM %s".formatted(BUCKETS, table));
    Map.of("Trino 434", trino434, "Trino 476", trino476)
        .forEach(
            (name, trino) -> {
              assertThat(trino.rows(scan))
                  .as("rows in %s", name)
                  .containsExactlyInAnyOrderElementsOf(rows);
              assertThat(trino.rows("SELECT v, \"$bucket\" FROM " + table))
                  .as("buckets in %s", name)
                  .containsExactlyInAnyOrderElementsOf(buckets);
              assertThat(trino.rows("EXPLAIN " + join).toString())
                  .as("plan in %s, which needs no shuffle", name)
                  .contains("InnerJoin")
                  .doesNotContain("Fragment 2");
              assertThat(trino.rows(join))
                  .as("join in %s", name)
                  .containsExactlyInAnyOrderElementsOf(joined);
            });
  }
}
