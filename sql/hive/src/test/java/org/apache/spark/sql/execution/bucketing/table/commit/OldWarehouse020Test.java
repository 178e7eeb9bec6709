package org.apache.spark.sql.execution.bucketing.table.commit;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.execution.bucketing.testing.OpenedFiles;
import org.apache.spark.sql.execution.bucketing.testing.Outcome;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opens a warehouse that release 0.2.0 wrote, and in which it left three writes unfinished. */
class OldWarehouse020Test {
  private static final Warehouse DB = new Warehouse();

  @BeforeAll
  static void open() throws Exception {
    OldWarehouse.open("warehouse-0.2.0", DB);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"plain | 5", "exact | DATE '2024-01-05'", "reread | '5'", "verified | '5'"})
  void filesAreStillProvenAndTheirRowsCanBeChanged(String table, String key) {
    String join = OldWarehouse.selfJoin(table);
    assertThat(OpenedFiles.during(() -> DB.run("EXPLAIN " + join))).isEmpty();
    assertThat(OpenedFiles.during(() -> DB.run("SELECT * FROM " + table + " WHERE k = " + key)))
        .hasSize(1);
    DB.query("TABLE " + table);
    DB.query(join).inPlace();

    DB.run("DELETE FROM " + table + " WHERE k = " + key);
    assertRows(table, "SELECT * FROM " + table + " WHERE k != " + key);
  }

  @Test
  void aMergeAndTheChangeOfLayoutGoOn() {
    DB.query("TABLE halfway");
    DB.run(
        """
        MERGE INTO halfway t USING (SELECT * FROM VALUES (7L, 7L, 1), (8L, 500L, 2) AS r(k, v, d)) s
        ON t.k = s.k AND t.v = s.v
        WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *""");
    Outcome rebucket = DB.run("REBUCKET TABLE halfway");
    assertThat(rebucket.column("action")).containsExactly("rewritten", "skipped");
    assertThat(rebucket.column("published")).containsOnly(true);
    assertRows("halfway", "SELECT * FROM halfway WHERE v != 7 UNION ALL SELECT 8, 500, 2");
    DB.run(OldWarehouse.selfJoin("halfway")).inPlace();
  }

  /** The twins have had the overwrite, and neither DELETE. */
  @ParameterizedTest
  @CsvSource({"overwritten, true", "kept, v >= 10", "undone, true"})
  void theNextWriterSettlesAJournal(String table, String remainingRows) {
    assertThat(DB.entries(table, "")).anyMatch(name -> name.startsWith(".brigade-"));
    DB.run("REBUCKET TABLE " + table);
    assertThat(DB.entries(table, "")).noneMatch(name -> name.matches("\\.brigade-[^.]*"));
    assertRows(table, "SELECT * FROM " + table + " WHERE " + remainingRows);
    DB.run(OldWarehouse.selfJoin(table)).inPlace();
  }

  private static void assertRows(String table, String queryOnTwins) {
    assertThat(Outcome.sorted(DB.run("TABLE " + table).rows()))
        .isNotEmpty()
        .isEqualTo(Outcome.sorted(DB.twin.sql(queryOnTwins).collectAsList()));
    DB.assertLabelsTrue(table);
  }
}
