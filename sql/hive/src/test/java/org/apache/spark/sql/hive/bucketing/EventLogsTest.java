package org.apache.spark.sql.hive.bucketing;

import static org.apache.spark.sql.hive.bucketing.EventLog.reason;
import static org.apache.spark.sql.hive.bucketing.EventLog.savedBytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms in which event logs come, whole and damaged. */
class EventLogsTest {
  private static final Warehouse DB = new Warehouse();
  private static final String QUERY = "SELECT min(m) FROM (SELECT max(v) AS m FROM t GROUP BY k)";

  /** The lines of a log with two runs of the query. */
  private static List<String> lines;

  private static long savedByOneRun;

  @BeforeAll
  static void create() throws IOException {
    DB.run("CREATE TABLE t STORED AS ORC AS TABLE src");
    EventLog log = EventLog.of(DB.spark, QUERY, QUERY);
    lines = Files.readAllLines(log.folder().resolve("app"));
    savedByOneRun = savedBytes(log.advice()) / 2;
    assertThat(savedByOneRun).isGreaterThan(log.shuffledBytes() / 3);
  }

  private static List<Row> advice(Path logs) {
    return new EventLog(DB.spark, logs, 0).advice();
  }

  private static void assertAdvice(Path logs, int runs, String... problems) {
    List<Row> advice = advice(logs);
    assertThat(savedBytes(advice)).as("%s", advice).isEqualTo(runs * savedByOneRun);
    List<String> reported =
        advice.stream().filter(row -> row.isNullAt(0)).map(EventLog::reason).toList();
    assertThat(reported).hasSameSizeAs(problems);
    for (int i = 0; i < problems.length; i++) {
      assertThat(reported.get(i)).contains(problems[i]);
    }
  }

  private static int lastLineWith(String text) {
    return IntStream.range(0, lines.size())
        .filter(i -> lines.get(i).contains(text))
        .max()
        .orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "lz4", "snappy", "lzf"})
  void readsCompressedLogs(String codec) {
    Map<String, String> settings = Map.of("compress", "true", "compression.codec", codec);
    assertAdvice(EventLog.of(DB.spark, settings, QUERY).folder(), 1);
  }

  @Test
  void readsAQueryThatSpansRolledFiles() throws IOException {
    Path log = Files.createDirectory(Sessions.scratch().resolve("eventlog_v2_app"));
    Files.createFile(log.resolve("appstatus_app"));
    int files = 11;
    for (int i = 0; i < files; i++) {
      Files.write(
          log.resolve("events_" + (i + 1) + "_app"),
          lines.subList(i * lines.size() / files, (i + 1) * lines.size() / files));
    }
    assertAdvice(log, 2);
  }

  @Test
  void addsUpFoldersAndGlobs() throws IOException {
    Path logs = Sessions.scratch();
    for (String name : List.of("1/a", "1/b", "2/a", "2/.hidden")) {
      Files.createDirectories(logs.resolve(name).getParent());
      Files.write(logs.resolve(name), lines);
    }
    assertAdvice(logs, 6);
    assertAdvice(logs.resolve("*/a"), 4);
  }

  @Test
  void usesADamagedLogAsFarAsItGoes() throws IOException {
    Path logs = Sessions.scratch();
    Files.write(logs.resolve("a.inprogress"), lines.subList(0, lastLineWith("SQLExecutionEnd")));
    int secondStart = lastLineWith("SQLExecutionStart");
    Files.writeString(
        logs.resolve("b"),
        String.join("\n", lines.subList(0, secondStart))
            + "\n"
            + lines.get(secondStart).substring(0, 300));
    List<String> stained = new ArrayList<>(lines);
    stained.add(secondStart, "\0\0 not JSON");
    Files.write(logs.resolve("c"), stained);
    Files.writeString(logs.resolve("d.txt"), "A note");
    Files.write(logs.resolve("e.zstd"), lines);
    Files.createDirectory(logs.resolve("eventlog_v2_f"));

    assertAdvice(
        logs, 2 + 1 + 2, "still running", "breaks off", "skipped: 1", "d.txt", "failed", "failed");
  }

  @Test
  void namesOnlyTheFirstOfManyProblems() throws IOException {
    Path logs = Sessions.scratch();
    for (int i = 0; i < 103; i++) {
      Files.createFile(logs.resolve("app" + i));
    }
    List<Row> advice = advice(logs);
    assertThat(advice).hasSize(101);
    assertThat(reason(advice.get(0))).contains("app0", "holds no event");
    assertThat(reason(advice.get(100))).endsWith(": 3.");
  }

  @Test
  void refusesAPathWithoutLogs() {
    Path empty = Sessions.scratch();
    for (Object path :
        List.of(empty, empty.resolve("missing"), empty.resolve("*"), "", "nofs:/x")) {
      DB.refuses("SELECT * FROM bucket_advice('" + path + "')", "EVENT_LOGS_NOT_FOUND");
    }
  }
}
