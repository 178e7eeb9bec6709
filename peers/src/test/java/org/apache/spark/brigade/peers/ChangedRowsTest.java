package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.spark.brigade.engine.Engine;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hive and Trino trust the buckets of a table whose rows Brigade has changed. */
class ChangedRowsTest {
  private static final Pairs KEYS = Pairs.everyKey();
  private static final Pairs BY_HIVE = Pairs.withValues(100, 220);
  private static final Pairs MERGED = Pairs.withValues(210, 230);

  /** Without the key 23, and with a higher key where the value is a multiple of 3. */
  private static final Pairs CHANGED =
      new Pairs(
              Pairs.withValues(100, 210).whereKey(k -> k != 23).pairs().stream()
                  .map(
                      pair ->
                          new Pairs.Pair(
                              pair.key() + (pair.value() % 3 == 0 ? 1 : 0), pair.value()))
                  .toList())
          .plus(MERGED);

  @BeforeAll
  static void changeWhatHiveWrote() throws IOException {
    Hive hive = Peers.hive().onMapReduce();
    hive.run(Ddl.create("changed", Ddl.buckets(4), 2));
    hive.run("INSERT INTO changed " + BY_HIVE.sql());
    Engine brigade = Peers.brigade();
    brigade.run(Ddl.create("changed_keys", Ddl.buckets(4), 2));
    brigade.run("INSERT INTO changed_keys " + KEYS.sql());
    brigade.run("DELETE FROM changed WHERE k = 23");
    brigade.run("UPDATE changed SET k = k + 1 WHERE v % 3 = 0");
    brigade.run(
        "MERGE INTO changed t USING ("
            + MERGED.sql()
            + " AS pairs(k, v)) s ON t.v = s.v WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
  }

  @Test
  void hiveJoinsItByBuckets() throws IOException {
    String query = Pairs.joinQuery("changed", "changed_keys");
    assertThat(Peers.hive().onMapReduce().explain(query)).contains("Sorted Merge Bucket Map Join");
    assertThat(Peers.hive().rows(query)).containsExactlyInAnyOrderElementsOf(CHANGED.join(KEYS));
  }

  @Test
  @Tag("slow")
  void trinoJoinsItByBuckets() throws IOException {
    Engine trino = Peers.trino();
    String query = Pairs.joinQuery("changed", "changed_keys");
    assertThat(trino.rows("EXPLAIN (TYPE DISTRIBUTED) " + query).toString())
        .contains("buckets=4")
        .doesNotContain("RemoteSource");
    assertThat(trino.rows(query)).containsExactlyInAnyOrderElementsOf(CHANGED.join(KEYS));
    assertThat(trino.rows("SELECT k, v, \"$bucket\" FROM changed"))
        .containsExactlyInAnyOrderElementsOf(
            Peers.brigade().rows("SELECT k, v, hive_bucket(2, 4, k) FROM changed"));
  }
}
