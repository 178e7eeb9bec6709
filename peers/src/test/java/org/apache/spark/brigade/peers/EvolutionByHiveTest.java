package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hive changes a bucketed table's definition and leaves its files as they are. */
@Tag("slow")
class EvolutionByHiveTest {
  private static final String BUCKETING = "spark.sql.sources.bucketing.enabled";
  private static final Pairs KEYS = Pairs.everyKey();
  private static final Pairs ITEMS = Pairs.withValues(100, 220);

  private static Engine brigade;
  private static Hive hive;

  @BeforeAll
  static void writeKeys() throws IOException {
    brigade = Peers.brigade();
    hive = Peers.hive().onMapReduce();
    brigade.run(Ddl.create("int_keys", Ddl.buckets(4), 2));
    brigade.run("INSERT INTO int_keys " + KEYS.sql());
  }

  @Test
  void partitionsOf4And8BucketsJoinWithNoShuffle() {
    Pairs later = Pairs.withValues(220, 340);
    hive.run(Ddl.create("doubled", "PARTITIONED BY (d INT) " + Ddl.buckets(4), 2));
    hive.run("INSERT INTO doubled PARTITION (d = 1) " + ITEMS.sql());
    hive.run("ALTER TABLE doubled " + Ddl.buckets(8));
    hive.run("INSERT INTO doubled PARTITION (d = 2) " + later.sql());

    Result join = brigade.run(Pairs.joinQuery("doubled", "int_keys"));

    assertThat(join.rows()).containsExactlyInAnyOrderElementsOf(ITEMS.plus(later).join(KEYS));
    assertThat(join.metric(Metric.SHUFFLED_BYTES)).isZero();
    assertThat(brigade.rows("SELECT k, v FROM doubled WHERE k IN (-7, 4, 23)"))
        .containsExactlyInAnyOrderElementsOf(
            ITEMS.plus(later).whereKey(List.of(-7, 4, 23)::contains).rows());
  }

  /** Text files are read by position, so the renamed column keeps its values. */
  @Test
  void aRenamedKeyGivesTheRowsOfAnUnbucketedRead() {
    hive.run("CREATE TABLE renamed (k INT, v INT) " + Ddl.buckets(4) + " STORED AS TEXTFILE");
    hive.run("INSERT INTO renamed " + ITEMS.sql());
    hive.run("ALTER TABLE renamed CHANGE k id INT");

    assertSameWithAndWithoutBucketing("(SELECT id AS k, v FROM renamed)", "int_keys");
  }

  @Test
  void aWidenedKeyGivesTheRowsOfAnUnbucketedRead() {
    hive.run(Ddl.create("widened", Ddl.buckets(4), 2));
    hive.run("INSERT INTO widened " + ITEMS.sql());
    hive.run("ALTER TABLE widened CHANGE k k BIGINT");
    brigade.run("CREATE TABLE bigint_keys LIKE widened");
    brigade.run("INSERT INTO bigint_keys " + KEYS.sql());

    assertSameWithAndWithoutBucketing("widened", "bigint_keys");
  }

  private static void assertSameWithAndWithoutBucketing(String items, String keys) {
    assertRightRows(items, keys);
    brigade.run("SET " + BUCKETING + "=false");
    try {
      assertRightRows(items, keys);
    } finally {
      brigade.run("RESET " + BUCKETING);
    }
  }

  private static void assertRightRows(String items, String keys) {
    assertThat(brigade.rows(Pairs.joinQuery(items, keys)))
        .containsExactlyInAnyOrderElementsOf(ITEMS.join(KEYS));
    for (int key : List.of(-7, 4, 23)) {
      assertThat(brigade.rows("SELECT k, v FROM %s WHERE k = %d".formatted(items, key)))
          .containsExactlyInAnyOrderElementsOf(ITEMS.whereKey(k -> k == key).rows());
    }
  }
}
