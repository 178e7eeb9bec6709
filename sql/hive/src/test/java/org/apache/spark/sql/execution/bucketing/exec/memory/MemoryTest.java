package org.apache.spark.sql.execution.bucketing.exec.memory;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.bucketing.testing.Driver;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What runs on stock Spark in a heap of 1 GB runs here in 1 GB. COALESCE ends a code generation
 * stage, so that the rows of the join below it go through that stage's queue.
 */
@Tag("slow")
class MemoryTest {
  private static final String BUCKETS =
      " CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS STORED AS PARQUET AS ";

  private final Path folder = Sessions.scratch();

  @Test
  @Tag("long")
  void hotKeysOnEitherSideAndInChains() throws Exception {
    String queued =
        "SELECT count(*), max(length(pad)) FROM (SELECT /*+ COALESCE(2) */ pad FROM %s)";
    List<String> rows =
        Driver.run(
            folder,
            "CREATE TABLE users"
                + BUCKETS
                + "SELECT id AS k, sha2(string(id), 256) AS name FROM range(300000)",
            "CREATE TABLE warm"
                + BUCKETS
                + "SELECT 7L AS k, repeat('x', 200) AS pad FROM range(2500)",
            "CREATE TABLE hot"
                + BUCKETS
                + "SELECT 7L AS k, repeat('x', 500) AS pad FROM range(2500000)",
            queued.formatted("users JOIN (SELECT k FROM warm) USING (k) JOIN warm USING (k)"),
            queued.formatted("hot JOIN users USING (k)"),
            queued.formatted("users LEFT JOIN hot USING (k)"),
            "SELECT count(*) FROM (SELECT row_number() OVER (PARTITION BY k ORDER BY name, pad) AS n"
                + " FROM hot JOIN users USING (k)) WHERE n % 1000 = 0");
    assertThat(rows).containsExactly("6250000 200", "2500000 500", "2799999 500", "2500");
  }

  /** The strings compress so well that the files' sizes say nothing of the readers' batches. */
  @Test
  @Tag("long")
  void longStringsInMergesUnionsAndChains() throws Exception {
    String measure = "SELECT count(*), max(length(pad)) FROM %s JOIN users USING (k)";
    String union =
        IntStream.range(0, 20)
            .mapToObj(day -> "SELECT k, pad FROM daily WHERE d = " + day)
            .collect(joining(" UNION ALL ", "(", ")"));
    List<String> rows =
        Driver.run(
            folder,
            "CREATE TABLE users" + BUCKETS + "SELECT id AS k FROM range(8192)",
            "CREATE TABLE daily PARTITIONED BY (d)"
                + BUCKETS
                + "SELECT id % 8192 AS k, rpad(string(id), 6400, 'x') AS pad, int(id DIV 8192) AS d FROM range(20 * 8192)",
            "SET spark.sql.bucketing.alignment = coalesce",
            measure.formatted("daily"),
            measure.formatted(union),
            "SET spark.sql.codegen.wholeStage = false",
            measure.formatted("daily"));
    assertThat(rows.stream().filter(row -> !row.startsWith("spark.")))
        .containsExactly("163840 6400", "163840 6400", "163840 6400");
  }

  /** One row of each file at a time would already be too much. */
  @Test
  void hugeStringsInManyFiles() throws Exception {
    List<String> rows =
        Driver.run(
            folder,
            "CREATE TABLE huge (k BIGINT, s STRING) PARTITIONED BY (d INT) CLUSTERED BY (k) SORTED BY (k) INTO 1 BUCKETS STORED AS PARQUET",
            "INSERT INTO huge SELECT id, concat(id, repeat('x', 10000000)), int(id % 10) FROM range(0, 40, 1, 10)",
            "SELECT count(*), max(length(a.s) + length(b.s)) FROM huge a JOIN huge b USING (k)");
    assertThat(rows).containsExactly("40 20000004");
  }

  @Test
  @Tag("long")
  void aMergeLeavesRoomForASortBesideAFullCache() throws Exception {
    List<String> rows =
        Driver.run(
            folder,
            "SET spark.sql.inMemoryColumnarStorage.compressed = false",
            "CREATE TABLE daily PARTITIONED BY (d)"
                + BUCKETS
                + "SELECT id DIV 40 AS k, concat(id, repeat('x', 170)) AS s, int(id % 40) AS d FROM range(40 * 8200)",
            "CACHE TABLE cached OPTIONS ('storageLevel' 'MEMORY_ONLY') SELECT * FROM range(0, 56000000, 1, 56)",
            "SELECT count(*), max(length(s)) FROM (SELECT s, row_number() OVER (PARTITION BY k ORDER BY r, s) AS n FROM"
                + " (SELECT k, s, rank() OVER (PARTITION BY k ORDER BY length(s)) AS r FROM daily SORT BY r)) WHERE n > 0");
    assertThat(rows).endsWith("328000 176");
  }

  @Test
  void aUnionOfManyUnbucketedBranches() throws Exception {
    String union =
        IntStream.range(0, 40)
            .mapToObj(i -> "SELECT id AS k FROM range(%d, 1000, 40, 1)".formatted(i))
            .collect(joining(" UNION ALL "));
    List<String> rows =
        Driver.run(
            folder,
            "CREATE TABLE users" + BUCKETS + "SELECT id AS k FROM range(1000)",
            "SELECT count(*) FROM (TABLE users UNION ALL " + union + ") JOIN users USING (k)");
    assertThat(rows).containsExactly("2000");
  }
}
