package org.apache.spark.sql.hive.bucketing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.collection.immutable.Seq;

/**
 * Fails a write at each of its file system calls in turn. A fault that lasts is as good as a kill:
 * the writer can neither try again nor clean up.
 */
class WriteFaultTest {
  private static final Warehouse DB = new Warehouse();
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static final String OLD_ROWS =
      "SELECT id % 4 AS k, id AS v, int(id % 2) AS d FROM range(0, 8, 1, 1)";
  private static final String NEW_ROWS =
      "SELECT id % 2 AS k, id AS v, int(1 + id % 4 div 2) AS d FROM range(100, 104, 1, 1)";

  private final String t = "t" + TABLES.incrementAndGet();

  @AfterEach
  void removeHook() {
    TestFileSystem.hook = TestFileSystem.NO_HOOK;
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "STORED AS PARQUET PARTITIONED BY (d), INSERT INTO",
    "USING parquet PARTITIONED BY (d), INSERT OVERWRITE",
    "STORED AS PARQUET, INSERT OVERWRITE",
    "STORED AS PARQUET PARTITIONED BY (d), REBUCKET",
    "STORED AS PARQUET, saveAsTable"
  })
  void aFaultAtAnyStepLeavesTheOldRowsOrTheNew(String storage, String verb) {
    tryEveryFault(storage, verb, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STORED AS PARQUET PARTITIONED BY (d)", "STORED AS ORC"})
  void aFaultAtSomeStepsOfAnOverwriteLeavesTheOldRowsOrTheNew(String storage) {
    tryEveryFault(storage, "INSERT OVERWRITE", 5);
  }

  private void tryEveryFault(String storage, String verb, int stride) {
    String model = prepare(storage, 0);
    List<String> before = rows(model);
    write(verb, model);
    List<String> after = rows(model);
    List<Object> layouts = DB.run("CHECK BUCKETS " + model).column("layout");

    Set<Boolean> outcomes = new HashSet<>();
    int faults = 0;
    String table = prepare(storage, 1);
    for (int step = 1; ; step += stride, faults++) {
      AtomicInteger calls = new AtomicInteger();
      int failing = step;
      boolean lasts = faults % 3 > 0;
      Path root = DB.path(table, "");
      TestFileSystem.hook =
          (call, path) -> {
            if (!call.equals("open")
                && !path.toString().contains("_temporary")
                && path.toString().contains(root.getName())) {
              int number = calls.incrementAndGet();
              if (number == failing || (lasts && number > failing)) {
                throw new IOException("Injected at " + call + " " + path);
              }
            }
          };
      String written = table;
      Throwable failure = catchThrowable(() -> write(verb, written));
      removeHook();
      if (calls.get() < step) {
        assertThat(failure).isNull();
        break;
      }
      boolean committed =
          failure == null
              || String.valueOf(failure.getMessage()).contains("BUCKET_PUBLISH_INCOMPLETE");
      String context = "step %d, lasting %s: %s".formatted(step, lasts, failure);
      DB.assertNoLabelFalse(table);
      if (!committed) {
        assertThat(failure).as(context).hasStackTraceContaining("Injected at");
        assertThat(rows(table)).as(context).isEqualTo(before);
      }
      boolean replaced = committed && verb.equals("saveAsTable");
      DB.spark.sql(
          replaced
              ? "REBUCKET TABLE " + table
              : "INSERT INTO " + table + " " + NEW_ROWS + " WHERE false");
      assertThat(rows(table)).as(context).isEqualTo(committed ? after : before);
      assertThat(DB.entries(table, "")).as(context).noneMatch(name -> name.startsWith(".brigade"));
      outcomes.add(committed);
      DB.assertNoLabelFalse(table);
      if (committed) {
        assertThat(DB.run("CHECK BUCKETS " + table).column("layout"))
            .as(context)
            .isEqualTo(layouts);
      }
      if (committed || verb.equals("REBUCKET")) {
        table =
            committed || DB.files(table, "d=0").size() != 3 ? prepare(storage, step + 1) : table;
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false);
    System.out.printf("%d faults tried in %s, %s%n", faults, verb, storage);
  }

  private static void write(String verb, String table) {
    switch (verb) {
      case "REBUCKET" -> DB.spark.sql("REBUCKET TABLE " + table);
      case "saveAsTable" ->
          DB.spark
              .sql(NEW_ROWS)
              .write()
              .format("orc")
              .partitionBy("d")
              .bucketBy(2, "v")
              .mode("overwrite")
              .saveAsTable(table);
      default -> DB.spark.sql(verb + " " + table + " " + NEW_ROWS);
    }
  }

  /** A table whose files are in 3 buckets while it wants 2, so that every write must relabel. */
  private String prepare(String storage, int number) {
    String table = t + "_" + number;
    DB.spark.sql(
        "CREATE TABLE %s %s CLUSTERED BY (k) INTO 3 BUCKETS AS %s"
            .formatted(table, storage, OLD_ROWS));
    DB.spark.sql("ALTER TABLE " + table + " CLUSTERED BY (k) INTO 2 BUCKETS");
    return table;
  }

  private List<String> rows(String table) {
    DB.spark.catalog().refreshTable(table);
    return Outcome.sorted(DB.spark.table(table).collectAsList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"STORED AS ORC", "STORED AS TEXTFILE", "USING parquet"})
  void anOverwriteWhoseQueryFailsChangesNothing(String storage) {
    DB.create(t, 4, storage, "true");
    DB.create(t + "_source", 4, storage, "true");
    List<String> entries = DB.entries(t, "");
    DB.refuses(
        "INSERT OVERWRITE %s SELECT k, loc, s, 1 div (v - 1999) FROM %1$s_source".formatted(t),
        "DIVIDE_BY_ZERO");
    assertThat(DB.entries(t, "")).isEqualTo(entries);
    DB.query("TABLE " + t);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void retriedTasksLeaveOneFileABucket(int committerVersion) {
    DB.both(
        "CREATE TABLE "
            + t
            + " (k BIGINT) PARTITIONED BY (d INT) CLUSTERED BY (k) INTO 4 BUCKETS STORED AS PARQUET");
    Set<String> failed = ConcurrentHashMap.newKeySet();
    TestFileSystem.hook =
        (call, path) -> {
          TaskContext task = TaskContext.get();
          if (task != null
              && call.equals("rename")
              && task.attemptNumber() == 0
              && path.toString().contains(".brigade")) {
            failed.add(path.toString());
            throw new IOException("Injected");
          }
        };
    DB.with(
        "mapreduce.fileoutputcommitter.algorithm.version",
        committerVersion,
        () -> DB.both("INSERT INTO " + t + " SELECT k, loc FROM src"));
    assertThat(failed).isNotEmpty();
    assertThat(DB.files(t, "d=2")).hasSize(4);
    DB.query("TABLE " + t);
  }

  /** Counts the jobs that it commits. */
  public static class CountingProtocol extends SQLHadoopMapReduceCommitProtocol {
    static final AtomicInteger COMMITS = new AtomicInteger();

    public CountingProtocol(String jobId, String path, boolean dynamicOverwrite) {
      super(jobId, path, dynamicOverwrite);
    }

    @Override
    public void commitJob(
        org.apache.hadoop.mapreduce.JobContext job,
        Seq<FileCommitProtocol.TaskCommitMessage> tasks) {
      COMMITS.incrementAndGet();
      super.commitJob(job, tasks);
    }
  }

  @Test
  void theConfiguredCommitProtocolCommitsTheFiles() {
    DB.with(
        "spark.sql.sources.commitProtocolClass",
        CountingProtocol.class.getName(),
        () -> DB.create(t, 2, "STORED AS ORC", "true"));
    assertThat(CountingProtocol.COMMITS).hasValue(1);
    DB.query("TABLE " + t);
  }
}
