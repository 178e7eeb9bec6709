package org.apache.spark.sql.execution.bucketing.campaign.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.bucketing.BucketedTables;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;
import org.apache.spark.sql.execution.bucketing.testing.Outcome;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;

/**
 * Runs random DELETE, UPDATE and MERGE statements on a bucketed table and on an Iceberg twin. After
 * each they must have the same rows, or have failed alike, and no label may be false.
 *
 * <p>{@code dev/run-random-changes} runs a campaign, and {@link RandomChangeTest} a sample.
 */
final class RandomChangeRun {
  private static final int STATEMENTS_PER_TABLE = 15;

  final SortedMap<String, Integer> totals = new TreeMap<>();
  private final Warehouse db = new Warehouse();
  private final SparkSession twin = db.twin;

  RandomChangeRun() {
    twin.conf().set("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog");
    twin.conf().set("spark.sql.catalog.iceberg.type", "hadoop");
    twin.conf().set("spark.sql.catalog.iceberg.warehouse", Sessions.scratch().toString());
    twin.conf().set("spark.sql.adaptive.enabled", false);
    twin.conf().set("spark.sql.codegen.wholeStage", false);
    twin.conf().set("spark.sql.shuffle.partitions", 1);
    twin.sql("USE " + db.database);
  }

  /** The arguments are the first seed and the number of tables. */
  public static void main(String[] arguments) {
    RandomChangeRun run = new RandomChangeRun();
    int first = Integer.parseInt(arguments[0]);
    int failures = 0;
    for (int seed = first; seed < first + Integer.parseInt(arguments[1]); seed++) {
      try {
        run.sequence(seed);
        System.out.println("seed " + seed + " agrees");
      } catch (Exception | AssertionError e) {
        failures++;
        System.out.println("seed " + seed + " FAILS");
        e.printStackTrace();
      }
    }
    run.totals.forEach((what, count) -> System.out.printf("total: %4d %s%n", count, what));
    System.exit(Math.min(failures, 1));
  }

  void sequence(int seed) {
    Dice dice = new Dice(seed, 0);
    RandomChanges changes = new RandomChanges(dice);
    String ours = "t" + seed;
    String theirs = "iceberg.db." + ours;
    List<String> history = new ArrayList<>(List.of("seed " + seed));
    Consumer<String> onOurs =
        sql -> {
          history.add(sql);
          db.spark.sql(sql.replace("$t", ours));
        };
    // Spark's copy-on-write plan repeats a row that has two matches and no MATCHED clause.
    twin.sql(
        "CREATE TABLE %s %s USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read')"
            .formatted(theirs, changes.columns()));
    List.of(changes.create(), "DROP TABLE IF EXISTS changes", changes.createSource())
        .forEach(onOurs);
    twin.sql("REFRESH TABLE changes");
    int rows = 0;
    for (int i = 0; i < STATEMENTS_PER_TABLE; i++) {
      if (dice.oneIn(7)) {
        onOurs.accept(changes.changeOfLayout());
        if (!BucketedTables.isBucketed(db.table(ours))) {
          // No directory has a layout any more, so the statements would get stock's error.
          onOurs.accept("ALTER TABLE $t " + changes.buckets());
        }
      }
      if (rows < 10 || dice.oneIn(7)) {
        String append = changes.append();
        onOurs.accept(append);
        twin.sql(append.replace("$t", theirs));
      }
      onOurs.accept(
          "SET spark.sql.bucketing.alignment = "
              + dice.pick("auto", "auto", "auto", "slice", "split", "shuffle"));
      onOurs.accept("SET spark.sql.adaptive.enabled = " + dice.oneIn(2));
      onOurs.accept("SET spark.sql.autoBroadcastJoinThreshold = " + dice.pick("-1", "-1", "10m"));
      String sql = changes.next();
      Throwable failure = catchThrowable(() -> onOurs.accept(sql));
      Throwable wanted = catchThrowable(() -> twin.sql(sql.replace("$t", theirs)));
      String context = String.join(";\n", history);
      if (!condition(failure).equals(condition(wanted))) {
        throw new AssertionError(context + "\nIceberg: " + wanted, failure);
      }
      List<String> after = Outcome.sorted(db.spark.table(ours).collectAsList());
      assertThat(after).as(context).isEqualTo(Outcome.sorted(twin.table(theirs).collectAsList()));
      assertThat(db.spark.sql("CHECK BUCKETS " + ours).collectAsList())
          .as(context)
          .allMatch(row -> row.<Boolean>getAs("valid"));
      rows = after.size();
      totals.merge("statements", 1, Integer::sum);
      totals.merge(sql.substring(0, sql.indexOf(' ')) + " " + condition(failure), 1, Integer::sum);
    }
  }

  private static String condition(Throwable failure) {
    return failure == null
        ? "succeeded"
        : failure instanceof SparkThrowable known
            ? String.valueOf(known.getCondition())
            : failure.toString();
  }
}
