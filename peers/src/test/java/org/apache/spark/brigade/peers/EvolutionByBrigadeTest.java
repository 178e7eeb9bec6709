package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.brigade.engine.Engine;
import org.apache.thrift.TException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Brigade changes a table's layout while the other engines go on reading it. */
@Tag("slow")
class EvolutionByBrigadeTest {
  private static final String VERSION = "bucketing_version";
  private static final String LOOKUP = "SELECT k, v FROM events WHERE k IN (-7, 23)";
  private static final Pairs KEYS = Pairs.everyKey();

  private static Engine brigade;

  @BeforeAll
  static void startBrigade() throws IOException {
    brigade = Peers.brigade();
  }

  @Test
  void everyEngineGetsTheRightRowsAtEveryStep() throws IOException {
    brigade.run(Ddl.create("event_keys", Ddl.buckets(4), 2));
    brigade.run("INSERT INTO event_keys " + KEYS.sql());

    brigade.run(Ddl.create("events", "PARTITIONED BY (d INT)", 2));
    Pairs events = addDay(1);
    assertEveryEngineReads(events, "unbucketed");

    brigade.run("ALTER TABLE events " + Ddl.buckets(6));
    assertEveryEngineReads(events, "altered to 6 buckets");
    events = events.plus(addDay(2));
    assertEveryEngineReads(events, "with a day of 6 buckets");

    brigade.run("ALTER TABLE events " + Ddl.buckets(4));
    events = events.plus(addDay(3));
    assertEveryEngineReads(events, "with a day of 4 buckets");

    brigade.run("REBUCKET TABLE events");
    assertEveryEngineReads(events, "rebucketed");

    assertThat(brigade.run("CHECK BUCKETS events").column("valid"))
        .containsExactly("true", "true", "true");
    assertThat(Peers.hive().explain(LOOKUP)).containsPattern("buckets included: \\S+ of 4");
    assertThat(Peers.trino().rows("SELECT k, v, \"$bucket\" FROM events"))
        .containsExactlyInAnyOrderElementsOf(
            brigade.rows("SELECT k, v, hive_bucket(2, 4, k) FROM events"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET TBLPROPERTIES ('team' = 'billing')", "ADD COLUMNS (note STRING)"})
  void alterKeepsVersion1(String change) throws IOException, TException {
    brigade.run("DROP TABLE IF EXISTS labelled");
    brigade.run(Ddl.create("labelled", Ddl.buckets(4), 1));

    brigade.run("ALTER TABLE labelled " + change);

    assertThat(StoredTables.get("labelled").getParameters()).containsEntry(VERSION, "1");
  }

  /** Hive 4.1's client adds version 2 to a table that has none, which then means version 1. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET TBLPROPERTIES ('team' = 'billing')",
        "ADD COLUMNS (note STRING)",
        "CLUSTERED BY (k) INTO 8 BUCKETS"
      })
  void alterDoesNotGiveVersion2ToATableFromHive2(String change) throws IOException, TException {
    brigade.run("DROP TABLE IF EXISTS from_hive2");
    brigade.run(Ddl.create("from_hive2", Ddl.buckets(4), 1));
    brigade.run("INSERT INTO from_hive2 " + KEYS.sql());
    Table table = StoredTables.get("from_hive2");
    table.getParameters().remove(VERSION);
    StoredTables.replace(table);
    assertThat(StoredTables.get("from_hive2").getParameters()).doesNotContainKey(VERSION);
    brigade.run("REFRESH TABLE from_hive2");

    brigade.run("ALTER TABLE from_hive2 " + change);

    assertThat(StoredTables.get("from_hive2").getParameters().getOrDefault(VERSION, "1"))
        .isEqualTo("1");
  }

  private static Pairs addDay(int day) {
    Pairs rows = Pairs.withValues(day * 100, day * 100 + 60);
    brigade.run("INSERT INTO events PARTITION (d = %d) %s".formatted(day, rows.sql()));
    return rows;
  }

  private static void assertEveryEngineReads(Pairs events, String step) throws IOException {
    Peers.stockSpark().run("REFRESH TABLE events");
    Map<String, Engine> engines =
        Map.of(
            "Brigade", brigade,
            "Hive", Peers.hive().onTez(),
            "Trino", Peers.trino(),
            "stock Spark", Peers.stockSpark());
    List<List<String>> lookedUp = events.whereKey(k -> k == -7 || k == 23).rows();
    engines.forEach(
        (name, engine) -> {
          assertThat(engine.rows(Pairs.joinQuery("events", "event_keys")))
              .as("join in %s, %s", name, step)
              .containsExactlyInAnyOrderElementsOf(events.join(KEYS));
          assertThat(engine.rows(LOOKUP))
              .as("key filter in %s, %s", name, step)
              .containsExactlyInAnyOrderElementsOf(lookedUp);
        });
  }
}
