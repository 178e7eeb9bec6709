package org.apache.spark.sql.hive.bucketing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers side by side, on local disk and on HDFS. */
class ConcurrentWriteTest {
  private static final Warehouse DB = new Warehouse();
  private static final AtomicInteger TABLES = new AtomicInteger();

  private final String t = "t" + TABLES.incrementAndGet();

  @AfterEach
  void removeHook() {
    TestFileSystem.whileCreating = TestFileSystem.NO_HOOK;
    TestFileSystem.hook = TestFileSystem.NO_HOOK;
  }

  @Test
  void appendsAllArrive() throws IOException {
    appendSideBySide(DB);
  }

  @Test
  @Tag("slow")
  void onHdfsAppendsAllArriveAndOverwritesAndRebucketWork() throws IOException {
    Configuration conf = new Configuration();
    conf.set("dfs.datanode.hostname", "127.0.0.1");
    try (MiniDFSCluster hdfs =
        new MiniDFSCluster.Builder(conf, Sessions.scratch().toFile()).build()) {
      Warehouse db = new Warehouse(hdfs.getURI().toString());
      appendSideBySide(db);
      db.refuses("INSERT OVERWRITE " + t + " SELECT 1 div id, 1 FROM range(3)", "DIVIDE_BY_ZERO");
      db.run("INSERT OVERWRITE " + t + " PARTITION (d = 0) SELECT 7");
      db.run("REBUCKET TABLE " + t);
      assertThat(db.files(t, "d=1")).hasSize(2);
      assertThat(db.spark.table(t).count()).isEqualTo(61);

      // A partition on another file system than its table.
      db.run(
          "ALTER TABLE "
              + t
              + " ADD PARTITION (d = 9) LOCATION '"
              + Sessions.scratch().toUri()
              + "'");
      db.run("INSERT OVERWRITE " + t + " PARTITION (d = 9) SELECT id FROM range(4)");
      assertThat(db.spark.table(t).where("d = 9").count()).isEqualTo(4);
      db.assertLabelsTrue(t);
    }
  }

  private void appendSideBySide(Warehouse db) throws IOException {
    db.run(
        "CREATE TABLE "
            + t
            + " (k BIGINT) PARTITIONED BY (d INT) CLUSTERED BY (k) INTO 2 BUCKETS STORED AS ORC");
    Parallel.map(
        IntStream.range(0, 12).boxed().toList(),
        i ->
            db.spark.sql(
                "INSERT INTO %s SELECT id, %d FROM range(%d, %d)"
                    .formatted(t, i % 2, 10 * i, 10 * i + 10)));
    db.run("REFRESH TABLE " + t);
    assertThat(db.run("SELECT count(*), count(DISTINCT k) FROM " + t).rows())
        .containsExactly(RowFactory.create(120L, 120L));
    assertThat(db.entries(t, "")).noneMatch(name -> name.startsWith(".brigade"));
    db.assertLabelsTrue(t);
  }

  @Test
  void anOverwriteReplacesAnAppendThatFinishedFirst() {
    create();
    whileStaged("INSERT OVERWRITE " + t + " VALUES (1)", "INSERT INTO " + t + " VALUES (2)");
    assertThat(keys()).containsExactly(1L);
    DB.assertLabelsTrue(t);
  }

  @Test
  void anAppendFollowsAnOverwriteInAnotherLayoutThatFinishedFirst() {
    create();
    whileStaged(
        "INSERT INTO " + t + " VALUES (2)", alter(), "INSERT OVERWRITE " + t + " VALUES (1)");
    assertThat(keys()).containsExactly(1L, 2L);
    assertThat(DB.table(t).bucketSpec().isEmpty()).isTrue();
  }

  @Test
  void rebucketKeepsRowsThatArriveMeanwhile() {
    create();
    DB.run(alter());
    whileStaged("REBUCKET TABLE " + t, "INSERT INTO " + t + " VALUES (2)");
    assertThat(keys()).containsExactly(2L, 7L, 8L);
    assertThat(DB.run("REBUCKET TABLE " + t).column("published")).containsExactly(true);
    DB.assertLabelsTrue(t);
    assertThat(keys()).containsExactly(2L, 7L, 8L);
  }

  @Test
  void rebucketDoesNotBringBackRowsThatWereOverwrittenMeanwhile() {
    create();
    DB.run(alter());
    assertThatThrownBy(
            () -> whileStaged("REBUCKET TABLE " + t, "INSERT OVERWRITE " + t + " VALUES (1)"))
        .hasMessageContaining("BUCKET_WRITE_CONFLICT");
    assertThat(keys()).containsExactly(1L);
  }

  @Test
  void anOverwriteFromTheTableItselfDoesNotDropAnAppendThatItMissed() {
    create();
    String increment = "INSERT OVERWRITE " + t + " SELECT k + 1 FROM " + t;
    assertThatThrownBy(() -> whileStaged(increment, "INSERT INTO " + t + " VALUES (2)"))
        .hasMessageContaining("BUCKET_WRITE_CONFLICT");
    DB.run(increment);
    assertThat(keys()).containsExactly(3L, 8L, 9L);
  }

  @Test
  void leftoversGoOnlyWhenTheirWriterHasBeenSilentForADay() throws IOException {
    create();
    FileSystem fs = DB.fileSystem(DB.path(t, ""));
    for (Duration silence : List.of(Duration.ofHours(23), Duration.ofHours(25))) {
      String writer = ".brigade-other" + silence.toHours();
      fs.create(DB.path(t, writer + "/rows/000000_0")).close();
      fs.create(DB.path(t, writer + ".alive")).close();
      fs.setTimes(DB.path(t, writer), 0, -1);
      fs.setTimes(
          DB.path(t, writer + ".alive"), System.currentTimeMillis() - silence.toMillis(), -1);
    }
    DB.run("INSERT INTO " + t + " VALUES (2)");
    assertThat(DB.entries(t, ""))
        .filteredOn(name -> name.startsWith(".brigade"))
        .containsExactly(".brigade-other23", ".brigade-other23.alive");
  }

  @Test
  void anAppendDoesNotClearAwayAWriterThatIsJustStarting() {
    create();
    TestFileSystem.whileCreating =
        (call, path) -> {
          if (path.getName().endsWith(".alive")) {
            removeHook();
            CompletableFuture.runAsync(() -> DB.spark.sql("INSERT INTO " + t + " VALUES (2)"))
                .join();
          }
        };
    DB.run("INSERT INTO " + t + " VALUES (1)");
    assertThat(keys()).containsExactly(1L, 2L, 7L, 8L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"format\":1,\"st",
        "{\"format\":1}",
        "{\"format\":1,\"replacement\":null,\"steps\":[{\"partition\":\"\",\"kind\":\"EDIT\",\"retired\":[],\"staged\":\"../../other\",\"added\":[\"f\"],\"label\":\"none\"}]}"
      })
  void aDamagedJournalIsNamedAndNeverCarriedOut(String text) throws IOException {
    create();
    FileSystem fs = DB.fileSystem(DB.path(t, ""));
    fs.create(DB.path(t, "../other/f")).close();
    try (OutputStream journal = fs.create(DB.path(t, ".brigade-dead/journal"))) {
      journal.write(text.getBytes(UTF_8));
    }
    assertThat(DB.refuses("INSERT INTO " + t + " VALUES (2)", "BUCKET_JOURNAL_DAMAGED"))
        .contains(t + "/.brigade-dead/journal", "Move the folder");
    assertThat(fs.exists(DB.path(t, "../other/f"))).isTrue();
    fs.delete(DB.path(t, ".brigade-dead"), true);
    DB.run("INSERT INTO " + t + " VALUES (2)");
    assertThat(keys()).containsExactly(2L, 7L, 8L);
  }

  private void create() {
    DB.run(
        "CREATE TABLE "
            + t
            + " CLUSTERED BY (k) INTO 2 BUCKETS STORED AS TEXTFILE AS SELECT id AS k FROM range(7, 9)");
  }

  private String alter() {
    return "ALTER TABLE " + t + " CLUSTERED BY (k) INTO 3 BUCKETS";
  }

  /** Runs other statements, on another thread, when a statement has just staged its rows. */
  private void whileStaged(String statement, String... others) {
    TestFileSystem.hook =
        (call, path) -> {
          if (call.equals("create") && path.getName().equals("_SUCCESS")) {
            removeHook();
            CompletableFuture.runAsync(() -> Stream.of(others).forEach(DB.spark::sql)).join();
          }
        };
    DB.spark.sql(statement);
    assertThat(TestFileSystem.hook).as("the others ran").isSameAs(TestFileSystem.NO_HOOK);
  }

  private List<Object> keys() {
    DB.assertNoLabelFalse(t);
    return DB.run("SELECT k FROM " + t + " ORDER BY k").column("k");
  }
}
