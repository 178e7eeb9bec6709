package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;

/** Makes a random upsert. Its source is a list of values, or a file with a malformed line. */
final class Merges {
  private static final String MALFORMED = "oops";

  private record Change(long id, int key, String d) {
    StoredRow applyTo(StoredRow row) {
      return row.with("k", Values.number(key)).with("d", Values.number(Double.parseDouble(d)));
    }
  }

  private final TableDesign table;
  private final Dice dice;
  private final List<Change> changes = new ArrayList<>();
  private final boolean deletesNegative;
  private final boolean insertsDouble;

  Merges(TableDesign table, List<StoredRow> rows, Dice dice) {
    this.table = table;
    this.dice = dice;
    deletesNegative = dice.oneIn(3);
    insertsDouble = !dice.oneIn(3);
    Set<Long> ids = new LinkedHashSet<>();
    for (int i = 0; i < 3; i++) {
      ids.add(idOf(dice.pick(rows)));
    }
    ids.add(1000L + dice.below(1000));
    ids.forEach(id -> changes.add(new Change(id, dice.below(8), dice.pick("7.5", "8", "-1"))));
  }

  Statement next() throws IOException {
    List<String> preparation = new ArrayList<>();
    String source = dice.oneIn(2) ? values() : file(preparation);
    String columns = table.id() + ", k" + (insertsDouble ? ", d" : "");
    String values = "s.id, s.k" + (insertsDouble ? ", s.d" : "");
    String sql =
        "MERGE INTO %s t USING %s ON t.%s = s.id".formatted(table.name(), source, table.id())
            + (deletesNegative ? " WHEN MATCHED AND s.d < 0 THEN DELETE" : "")
            + " WHEN MATCHED THEN UPDATE SET k = s.k, d = s.d WHEN NOT MATCHED THEN INSERT "
            + (table.partitioned() ? "(%s, p) VALUES (%s, 'a')" : "(%s) VALUES (%s)")
                .formatted(columns, values);
    return new Statement(preparation, sql, this::apply);
  }

  private String values() {
    return changes.stream()
        .map(change -> "(%d, %d, %sD)".formatted(change.id, change.key, change.d))
        .collect(Collectors.joining(", ", "(SELECT * FROM VALUES ", " AS v(id, k, d)) s"));
  }

  /** The first change is malformed in its last field only, and the source leaves it out. */
  private String file(List<String> preparation) throws IOException {
    boolean json = dice.oneIn(2);
    String line = json ? "{\"id\": %d, \"k\": %d, \"d\": %s}" : "%d,%d,%s";
    Change dropped = changes.remove(0);
    List<String> lines = new ArrayList<>();
    lines.add(line.formatted(dropped.id, dropped.key, json ? '"' + MALFORMED + '"' : MALFORMED));
    changes.forEach(change -> lines.add(line.formatted(change.id, change.key, change.d)));
    Path file = Files.write(Files.createTempFile(table.root().getParent(), "changes", ""), lines);
    boolean filters = dice.oneIn(3);
    preparation.add(
        "CREATE OR REPLACE TEMPORARY VIEW changes (id INT, k INT, d DOUBLE%s) USING %s OPTIONS (path '%s', mode '%s')"
            .formatted(
                filters ? ", _corrupt_record STRING" : "",
                json ? "json" : "csv",
                file,
                filters ? "PERMISSIVE" : "DROPMALFORMED"));
    return filters ? "(SELECT id, k, d FROM changes WHERE _corrupt_record IS NULL) s" : "changes s";
  }

  private List<StoredRow> apply(List<StoredRow> before) {
    List<StoredRow> after = new ArrayList<>(before);
    for (Change change : changes) {
      List<StoredRow> matched = before.stream().filter(row -> idOf(row) == change.id).toList();
      after.removeAll(matched);
      if (matched.isEmpty()) {
        StoredRow row =
            change
                .applyTo(new StoredRow(Map.of(table.id(), Values.number(change.id)), Set.of()))
                .with(StoredTable.PARTITION, table.partitioned() ? "a" : null);
        after.add(insertsDouble ? row : row.with("d", null));
      } else if (!(deletesNegative && change.d.startsWith("-"))) {
        matched.forEach(row -> after.add(change.applyTo(row)));
      }
    }
    return after;
  }

  private long idOf(StoredRow row) {
    return ((Number) row.get(table.id())).longValue();
  }
}
