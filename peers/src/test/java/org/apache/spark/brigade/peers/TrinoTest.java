package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.brigade.engine.Engine;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class TrinoTest {
  private static final int BUCKETS = 5;
  private static final int ROWS = 200;

  private static Engine brigade;
  private static Engine trino;

  @BeforeAll
  static void writeKeys() throws IOException {
    brigade = Peers.brigade();
    trino = Peers.trino();
    brigade.run(
        """
        CREATE TABLE typed_keys STORED AS ORC AS
        SELECT id, CAST(n AS INT) AS small, n * 98765432109 AS large,
          concat('cl', chr(233), n) AS text, CAST(concat('v', n) AS VARCHAR(9)) AS code,
          date_add(DATE '1970-01-01', CAST(n * 50 AS INT)) AS day
        FROM (SELECT id, nullif(id - 100, 0) AS n FROM range(%d))
        """
            .formatted(ROWS));
  }

  /** {@code $bucket} comes from a file's name, so Trino's own hash is seen in a copy it writes. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | large",
        "1 | code",
        "1 | small, text, day",
        "2 | large",
        "2 | code",
        "2 | small, text, day"
      })
  void agreesOnTheBucketOfEveryRow(int version, String key) {
    String table = "by_" + key.replace(", ", "_") + "_v" + version;
    brigade.run(
        """
        CREATE TABLE %s CLUSTERED BY (%s) INTO %d BUCKETS STORED AS PARQUET
        TBLPROPERTIES ('bucketing_version' = '%d') AS SELECT * FROM typed_keys
        """
            .formatted(table, key, BUCKETS, version));
    trino.run(
        """
        CREATE TABLE %s_copy
        WITH (bucketed_by = ARRAY[%s], bucket_count = %d, bucketing_version = %d)
        AS SELECT * FROM typed_keys
        """
            .formatted(table, quoted(key), BUCKETS, version));

    List<List<String>> buckets =
        brigade.rows(
            "SELECT id, hive_bucket(%d, %d, %s) FROM %s".formatted(version, BUCKETS, key, table));

    assertThat(buckets).hasSize(ROWS);
    assertThat(trino.rows("SELECT id, \"$bucket\" FROM " + table))
        .as("Brigade's files")
        .containsExactlyInAnyOrderElementsOf(buckets);
    assertThat(trino.rows("SELECT id, \"$bucket\" FROM " + table + "_copy"))
        .as("Trino's files")
        .containsExactlyInAnyOrderElementsOf(buckets);
  }

  @Test
  void readsItsOwnVersion2TableAfterBrigadeAppends() {
    Pairs keys = Pairs.everyKey();
    Pairs own = Pairs.withValues(100, 160);
    Pairs appended = Pairs.withValues(160, 220);
    Pairs all = own.plus(appended);
    trino.run("CREATE TABLE trino_keys (k, v) AS " + keys.sql());
    trino.run(
        """
        CREATE TABLE trino_items (k, v) WITH (
          bucketed_by = ARRAY['k'], sorted_by = ARRAY['k'], bucket_count = 4, bucketing_version = 2)
        AS %s
        """
            .formatted(own.sql()));

    brigade.run("INSERT INTO trino_items " + appended.sql());

    assertThat(trino.rows(Pairs.joinQuery("trino_items", "trino_keys")))
        .containsExactlyInAnyOrderElementsOf(all.join(keys));
    assertThat(trino.rows("SELECT k, v FROM trino_items WHERE k IN (-7, 23)"))
        .containsExactlyInAnyOrderElementsOf(all.whereKey(k -> k == -7 || k == 23).rows());
    assertThat(trino.rows("SELECT k, v, \"$bucket\" FROM trino_items"))
        .containsExactlyInAnyOrderElementsOf(
            brigade.rows("SELECT k, v, hive_bucket(2, 4, k) FROM trino_items"));
  }

  private static String quoted(String columns) {
    return Stream.of(columns.split(", ")).collect(Collectors.joining("', '", "'", "'"));
  }
}
