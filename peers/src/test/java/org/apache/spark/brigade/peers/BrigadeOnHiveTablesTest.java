package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Order;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Folders;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;
import org.apache.thrift.TException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Brigade on tables that Hive created. */
class BrigadeOnHiveTablesTest {
  private static final int DESCENDING = 0;
  private static final Pairs ORDERS = Pairs.everyKey();
  private static final Pairs ITEMS = Pairs.withValues(100, 220);

  private static Engine brigade;
  private static Hive hive;

  @BeforeAll
  static void startEngines() throws IOException {
    brigade = Peers.brigade();
    hive = Peers.hive().onMapReduce();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void joinsHivesFilesWithNoShuffle(int version) {
    String orders = "hive_orders_v" + version;
    String items = "hive_items_v" + version;
    hive.run(Ddl.create(orders, Ddl.buckets(4), version));
    hive.run("INSERT INTO " + orders + " " + ORDERS.sql());
    hive.run(Ddl.create(items, Ddl.buckets(4), version));
    hive.run("INSERT INTO " + items + " " + ITEMS.sql());

    Result join = brigade.run(Pairs.joinQuery(items, orders));

    assertThat(join.rows()).containsExactlyInAnyOrderElementsOf(ITEMS.join(ORDERS));
    assertThat(join.plan()).contains("BucketedScan").doesNotContain("Exchange");
    assertThat(join.metric(Metric.SHUFFLED_BYTES)).isZero();
    assertThat(Peers.inSlices(brigade, () -> brigade.run(Pairs.joinQuery(items, orders))).rows())
        .containsExactlyInAnyOrderElementsOf(ITEMS.join(ORDERS));
  }

  @Test
  void keepsADescendingTableDescending() throws IOException, TException {
    hive.run(Ddl.create("falling", "CLUSTERED BY (k) SORTED BY (k DESC) INTO 2 BUCKETS", 2));

    brigade.run("ALTER TABLE falling SET TBLPROPERTIES ('team' = 'billing')");
    Peers.inSlices(brigade, () -> brigade.run("INSERT INTO falling " + ITEMS.sql()));

    assertThat(StoredTables.get("falling").getParameters()).containsEntry("team", "billing");
    assertThat(StoredTables.get("falling").getSd().getSortCols())
        .containsExactly(new Order("k", DESCENDING));
    List<Path> files = Folders.dataFiles(Peers.metastore().warehouse().resolve("falling"));
    assertThat(files).hasSize(2);
    List<List<String>> stored = new ArrayList<>();
    for (Path file : files) {
      Result content = brigade.run("SELECT k, v FROM orc.`" + file + "`");
      assertThat(content.column("k"))
          .map(Integer::parseInt)
          .isSortedAccordingTo(Comparator.reverseOrder());
      stored.addAll(content.rows());
    }
    assertThat(stored).containsExactlyInAnyOrderElementsOf(ITEMS.rows());
  }
}
