package org.apache.spark.sql.execution.bucketing.table.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.SkewedInfo;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.bucketing.table.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.testing.HookedMetastore;
import org.apache.spark.sql.execution.bucketing.testing.Hooks;
import org.apache.spark.sql.execution.bucketing.testing.Metastore;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write leaves the metastore as stock Spark does, but for its labels. */
class MetastoreEffectsTest {
  private static final Warehouse DB = new Warehouse();
  private static final Metastore METASTORE = new Metastore(DB);
  private static final AtomicInteger TABLES = new AtomicInteger();

  private final String t = "t" + TABLES.incrementAndGet();

  @AfterEach
  void clearHooks() {
    Hooks.clear();
  }

  private void create(String format) {
    DB.both(
        "CREATE TABLE %s (k BIGINT, v INT) PARTITIONED BY (d INT) CLUSTERED BY (k) INTO 2 BUCKETS STORED AS %s"
            .formatted(t, format));
    DB.both("INSERT INTO " + t + " SELECT id, 1, id FROM range(12)");
  }

  private static Set<String> events(SparkSession session, String statement) {
    Set<String> events = ConcurrentHashMap.newKeySet();
    Hooks.before =
        (call, path) -> {
          if (path.getName().equals("metastore")) {
            events.add(call);
          }
        };
    session.sql(statement);
    Hooks.clear();
    return events;
  }

  @ParameterizedTest
  @ValueSource(strings = {"TEXTFILE", "PARQUET"})
  void theEventsAreThoseOfStock(String format) {
    create(format);
    for (String statement :
        List.of(
            "INSERT INTO %s PARTITION (d = 1) VALUES (1, 1)",
            "INSERT OVERWRITE %s PARTITION (d = 2) VALUES (1, 1)",
            "INSERT INTO %s PARTITION (d = 20) VALUES (1, 1)")) {
      assertThat(events(DB.spark, statement.formatted(t)))
          .as(statement)
          .isEqualTo(events(DB.twin, statement.formatted(t)));
    }
  }

  @Test
  void aSerDeWriteKeepsThePartitionsSizeTrue() {
    create("TEXTFILE");
    DB.run("INSERT INTO " + t + " PARTITION (d = 1) SELECT id, 1 FROM range(100)");
    Path directory = DB.path(t, "d=1");
    long size =
        Warehouse.unchecked(() -> DB.fileSystem(directory).getContentSummary(directory))
            .getLength();
    assertThat(METASTORE.partition(t, "d=1").getParameters())
        .containsEntry("totalSize", String.valueOf(size));
  }

  @Test
  void aSerDeWriteFiresAnInsertEventWhereHiveWould() {
    create("TEXTFILE");
    assertThat(HookedMetastore.INSERTS).isEmpty();
    DB.with(
        "hive.metastore.dml.events",
        true,
        () -> DB.run("INSERT OVERWRITE " + t + " VALUES (1, 1, 1)"));
    assertThat(HookedMetastore.INSERTS).hasSize(1);
    assertThat(HookedMetastore.INSERTS.get(0))
        .containsExactlyInAnyOrderElementsOf(
            DB.files(t, "d=1").stream().map(name -> DB.path(t, "d=1/" + name).toString()).toList());
  }

  @Test
  void relabellingChangesOnlyTheLabel() {
    create("TEXTFILE");
    SkewedInfo skew = new SkewedInfo(List.of("v"), List.of(List.of("1")), Map.of());
    METASTORE.alterTable(t, table -> table.getSd().setSkewedInfo(skew));
    METASTORE.alterPartition(
        t, "d=1", partition -> partition.getSd().getCols().get(1).setType("smallint"));
    Map<String, String> parameters = METASTORE.partition(t, "d=1").getParameters();

    DB.run("ALTER TABLE " + t + " CLUSTERED BY (k) INTO 3 BUCKETS");
    DB.run("ALTER TABLE " + t + " CLUSTERED BY (k) INTO 2 BUCKETS");
    assertThat(DB.run("REBUCKET TABLE " + t).column("published")).containsOnly(true);
    assertThat(METASTORE.partition(t, "d=1").getParameters().keySet())
        .isEqualTo(parameters.keySet());
    DB.run("ANALYZE TABLE " + t + " COMPUTE STATISTICS");
    DB.run("INSERT INTO " + t + " VALUES (1, 1, 1)");
    assertThat(METASTORE.table(t).getSd().getSkewedInfo()).isEqualTo(skew);
    assertThat(METASTORE.partition(t, "d=1").getSd().getCols().get(1).getType())
        .isEqualTo("smallint");

    DB.run("INSERT OVERWRITE " + t + " VALUES (1, 1, 1)");
    assertThat(METASTORE.partition(t, "d=1").getSd().getCols().get(1).getType()).isEqualTo("int");
    assertThat(METASTORE.partition(t, "d=1").getParameters())
        .doesNotContainKey(TableLayouts.REPLACE_COLUMNS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TEXTFILE", "PARQUET"})
  void onlyThePartitionsThatAStatementNamesAreFetched(String format) {
    create(format);
    List<String> statements =
        List.of(
            "INSERT INTO %s VALUES (1, 1, 1), (2, 2, 30)",
            "INSERT INTO %s SELECT id, 1, id FROM range(2, 11)",
            "INSERT OVERWRITE %s PARTITION (d = 3) VALUES (1, 1)",
            "SHOW BUCKETS %s PARTITION (d = 1)",
            "CHECK BUCKETS %s PARTITION (d = 1)",
            "REBUCKET TABLE %s PARTITION (d = 1)",
            "TRUNCATE TABLE %s PARTITION (d = 4)");
    METASTORE.limitPartitionRequests(
        3,
        () -> {
          assertThatThrownBy(() -> DB.run("SELECT * FROM " + t + " WHERE d > 0"))
              .hasStackTraceContaining("exceeds limit");
          statements.forEach(statement -> DB.run(statement.formatted(t)));
        });
    assertThat(DB.files(t, "d=1")).hasSize(2);
    assertThat(DB.spark.table(t).count()).isEqualTo(20);
  }
}
