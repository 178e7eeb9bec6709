package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.PipedEngine;
import org.apache.spark.brigade.engine.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Two drivers append to one table from three threads each, through Spark's built-in client, a Hive
 * 2.3 metastore and Hadoop's own local file system.
 */
@Tag("slow")
class ConcurrentAppendTest {
  private static final int THREADS_PER_DRIVER = 3;
  private static final int APPENDS_PER_DRIVER = 100;
  private static final int ROWS_PER_APPEND = 2;
  private static final int ROWS_PER_DRIVER = APPENDS_PER_DRIVER * ROWS_PER_APPEND;

  @Test
  void everyAcknowledgedRowIsPresentOnce() throws IOException {
    try (Metastore metastore =
            Metastore.bundledWith(Peers.BRIGADE_HOME, Peers.emptyFolder("metastore-2.3"));
        PipedEngine first = startDriver("first-driver", metastore);
        PipedEngine second = startDriver("second-driver", metastore)) {
      first.run(Ddl.create("ledger", Ddl.buckets(2), 2));
      assertThat(second.rows("SELECT * FROM ledger")).isEmpty();

      CompletableFuture<Void> background = CompletableFuture.runAsync(() -> append(first, 0));
      append(second, ROWS_PER_DRIVER);
      background.join();

      first.run("REFRESH TABLE ledger");
      Result ledger = first.run("SELECT k, v FROM ledger");
      assertThat(ledger.metric(Metric.FILE_OPENS)).as("opens through our file system").isZero();
      assertThat(ledger.rows())
          .containsExactlyInAnyOrderElementsOf(Pairs.withValues(0, 2 * ROWS_PER_DRIVER).rows());
      assertThat(first.run("CHECK BUCKETS ledger").column("valid")).containsExactly("true");
    }
  }

  private static PipedEngine startDriver(String name, Metastore metastore) throws IOException {
    Map<String, String> settings = new HashMap<>(metastore.sparkSettings());
    settings.put("spark.hadoop.fs.file.impl", LocalFileSystem.class.getName());
    return Peers.startSpark(Peers.BRIGADE_HOME, name, settings);
  }

  private static void append(PipedEngine driver, int firstValue) {
    List<String> appends = new ArrayList<>();
    for (int from = firstValue; from < firstValue + ROWS_PER_DRIVER; from += ROWS_PER_APPEND) {
      appends.add("INSERT INTO ledger " + Pairs.withValues(from, from + ROWS_PER_APPEND).sql());
    }
    assertThat(driver.runSideBySide(appends, THREADS_PER_DRIVER)).hasSize(APPENDS_PER_DRIVER);
  }
}
