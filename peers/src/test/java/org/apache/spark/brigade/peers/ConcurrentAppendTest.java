package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Metastore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two drivers append to one table, through Spark's built-in client and a Hive 2.3 metastore. */
@Tag("slow")
class ConcurrentAppendTest {
  private static final int APPENDS_PER_DRIVER = 100;
  private static final int ROWS_PER_APPEND = 2;
  private static final int ROWS_PER_DRIVER = APPENDS_PER_DRIVER * ROWS_PER_APPEND;

  @Test
  void everyAcknowledgedRowIsPresentOnce() throws IOException {
    try (Metastore metastore =
            Metastore.bundledWith(Peers.BRIGADE_HOME, Peers.emptyFolder("metastore-2.3"));
        Engine first = startDriver("first-driver", metastore);
        Engine second = startDriver("second-driver", metastore)) {
      first.run(Ddl.create("ledger", Ddl.buckets(2), 2));
      assertThat(second.rows("SELECT * FROM ledger")).isEmpty();

      CompletableFuture<Void> background = CompletableFuture.runAsync(() -> append(first, 0));
      append(second, ROWS_PER_DRIVER);
      background.join();

      first.run("REFRESH TABLE ledger");
      assertThat(first.rows("SELECT k, v FROM ledger"))
          .containsExactlyInAnyOrderElementsOf(Pairs.withValues(0, 2 * ROWS_PER_DRIVER).rows());
      assertThat(first.run("CHECK BUCKETS ledger").column("valid")).containsExactly("true");
    }
  }

  private static Engine startDriver(String name, Metastore metastore) throws IOException {
    return Peers.startSpark(Peers.BRIGADE_HOME, name, metastore.sparkSettings());
  }

  private static void append(Engine driver, int firstValue) {
    for (int from = firstValue; from < firstValue + ROWS_PER_DRIVER; from += ROWS_PER_APPEND) {
      driver.run("INSERT INTO ledger " + Pairs.withValues(from, from + ROWS_PER_APPEND).sql());
    }
  }
}
