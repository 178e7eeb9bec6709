package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.brigade.engine.Engine;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive trusts buckets without looking, so a misplaced or unsorted row is lost to these queries. */
class HiveReadsBrigadeTest {
  private static final int BUCKETS = 4;
  private static final Pairs ORDERS = Pairs.everyKey();
  private static final Pairs ITEMS = Pairs.withValues(100, 220);

  private static Engine brigade;
  private static Hive hive;

  @BeforeAll
  static void writeTables() throws IOException {
    brigade = Peers.brigade();
    hive = Peers.hive();
    for (int version = 1; version <= 2; version++) {
      brigade.run(Ddl.create("orders_v" + version, Ddl.buckets(BUCKETS), version));
      brigade.run("INSERT INTO orders_v" + version + " " + ORDERS.sql());
      brigade.run(Ddl.create("items_v" + version, Ddl.buckets(BUCKETS), version));
      brigade.run("INSERT INTO items_v" + version + " " + ITEMS.sql());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void sortMergeBucketJoinFindsEveryMatch(int version) {
    String query = Pairs.joinQuery("items_v" + version, "orders_v" + version);

    assertThat(hive.onMapReduce().explain(query)).contains("Sorted Merge Bucket Map Join");
    assertThat(hive.rows(query)).containsExactlyInAnyOrderElementsOf(ITEMS.join(ORDERS));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void bucketPruningKeepsEveryMatch(int version) {
    for (int key : List.of(-7, 4, 23)) {
      String query = "SELECT k, v FROM items_v%d WHERE k = %d".formatted(version, key);

      assertThat(hive.onTez().explain(query))
          .containsPattern("buckets included: \\[\\d,] of " + BUCKETS);
      assertThat(hive.rows(query))
          .containsExactlyInAnyOrderElementsOf(ITEMS.whereKey(k -> k == key).rows());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void tableSamplesReadOneFileEachAndMakeUpTheTable(int version) {
    List<List<String>> sampled = new ArrayList<>();
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      String query =
          "SELECT k, v FROM items_v%d TABLESAMPLE (BUCKET %d OUT OF %d ON k)"
              .formatted(version, bucket + 1, BUCKETS);

      assertThat(hive.onMapReduce().explain(query))
          .containsPattern(
              "Path -> Alias:\\s+\\S+/0+" + bucket + "_0\\S* \\S+\\s+Path -> Partition");
      sampled.addAll(hive.rows(query));
    }
    assertThat(sampled).containsExactlyInAnyOrderElementsOf(ITEMS.rows());
  }
}
