package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;
import org.apache.spark.sql.execution.bucketing.campaign.LongRunTuning;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;

/**
 * Runs random REBUCKET, DELETE, UPDATE and MERGE statements on other writers' files. A statement
 * must keep every stored value that it was not asked to change, or fail and change no file.
 */
public final class RandomRewriteRun {
  static final String STATEMENTS = "statements";
  static final String CHANGED_FILES = "succeeded and changed files";

  private static final int STATEMENTS_PER_TABLE = 8;
  private static final int ERRORS_PER_TABLE = 2;
  private static final Pattern REFUSAL =
      Pattern.compile("BUCKET_REWRITE_WOULD_LOSE_DATA|BUCKET_COMMAND_UNSUPPORTED_TABLE|NOT_NULL");

  final Map<String, Integer> totals = new TreeMap<>();
  final List<String> failures = new ArrayList<>();

  private final SparkSession spark = Sessions.create();
  private final Path folder = Sessions.scratch();

  /** The arguments are the first seed and the number of statements. */
  public static void main(String[] args) throws IOException {
    System.setProperty("hive.metastore.rawstore.impl", CachingObjectStore.class.getName());
    LongRunTuning.startSpark();
    RandomRewriteRun run = new RandomRewriteRun();
    int statements = Integer.parseInt(args[1]);
    // With a step of 3 from a multiple of 3, every table has a risk.
    int step = Integer.getInteger("brigade.rewrites.step", 1);
    for (int seed = Integer.parseInt(args[0]); run.total(STATEMENTS) < statements; seed += step) {
      run.table(seed);
      System.out.printf(
          "seed %d done: %d statements, %d failures, %d s of CPU%n",
          seed,
          run.total(STATEMENTS),
          run.failures.size(),
          ProcessHandle.current().info().totalCpuDuration().orElseThrow().toSeconds());
    }
    run.totals.forEach(
        (name, count) ->
            System.out.printf(
                "%7d %5.1f%% %s%n", count, 100.0 * count / run.total(STATEMENTS), name));
    System.exit(run.failures.isEmpty() ? 0 : 1);
  }

  int total(String name) {
    return totals.getOrDefault(name, 0);
  }

  /** Makes the table of a seed and runs its statements. They depend on no other seed. */
  void table(int seed) throws IOException {
    TableDesign table = TableDesign.of(seed, folder);
    String zoneBefore = TimeZone.getDefault().getID();
    JvmZone.set(table.zone());
    try {
      Settings.apply(spark, Map.of());
      List<String> history = new TableMaker(spark, table, new Dice(seed, 1)).make();
      Optional<Failure> failure = runStatements(seed, table, history);
      if (failure.isPresent()) {
        String kind = "%s on a table that is %s".formatted(failure.get().kind(), table.risk());
        count("FAILURE " + kind);
        String files =
            table.samples().map(Sample::path).orElseGet(() -> storedTypes(table).toString());
        failures.add(
            "failure: %s, seed %d%n  %s%n  JVM in %s; files: %s%n  %s"
                .formatted(
                    kind,
                    seed,
                    failure.get().detail(),
                    table.zone(),
                    files,
                    String.join(";\n  ", history)));
        System.out.println(failures.get(failures.size() - 1));
      }
    } finally {
      JvmZone.set(zoneBefore);
    }
  }

  private static List<String> storedTypes(TableDesign table) {
    return table.columns().stream()
        .map(column -> column.stored().formatted(column.name()))
        .toList();
  }

  /** Stops at the first failure, and leaves a table early on which statements are refused. */
  private Optional<Failure> runStatements(int seed, TableDesign table, List<String> history)
      throws IOException {
    StoredTable stored = new StoredTable(spark, table);
    List<StoredRow> rows = stored.rows();
    int errors = 0;
    for (int i = 0; i < STATEMENTS_PER_TABLE && errors < ERRORS_PER_TABLE && !rows.isEmpty(); i++) {
      Dice dice = new Dice(seed, 2 + i);
      Statement statement = new Statements(table, rows, dice).next();
      Map<String, String> settings = Settings.pick(table, dice);
      history.addAll(statement.preparation());
      history.add(statement.sql() + " /* " + settings + " */");
      boolean ordinary = table.risk() == Risk.ORDINARY;
      count(STATEMENTS);
      count(STATEMENTS + (ordinary ? " that are ordinary" : " that may be refused"));

      Map<Path, HashCode> files = stored.files();
      Throwable error = execute(statement, settings);
      boolean changed = !stored.files().equals(files);
      Optional<Failure> failure;
      if (error == null) {
        count(statement.verb() + " succeeded");
        count(changed ? CHANGED_FILES : "succeeded and changed no file");
        List<StoredRow> expected = statement.effect().apply(rows);
        rows = stored.rows();
        failure = Failure.between(expected, rows, table.id());
      } else if (changed) {
        failure = Optional.of(new Failure(Failure.Kind.FAILED_BUT_CHANGED_FILES, describe(error)));
      } else {
        errors++;
        failure = judge(error, ordinary);
      }
      if (failure.isPresent()) {
        return failure;
      }
    }
    return Optional.empty();
  }

  /** Returns the statement's error, or null. */
  private Throwable execute(Statement statement, Map<String, String> settings) {
    statement.preparation().forEach(spark::sql);
    Settings.apply(spark, settings);
    // A cached relation would have been made under the settings of an earlier statement.
    spark.sessionState().catalog().invalidateAllCachedTables();
    try {
      return catchThrowable(() -> spark.sql(statement.sql()));
    } finally {
      Settings.apply(spark, Map.of());
    }
  }

  private Optional<Failure> judge(Throwable error, boolean ordinary) {
    List<String> conditions =
        Throwables.getCausalChain(error).stream()
            .map(cause -> cause instanceof SparkThrowable known ? conditionOf(known) : null)
            .filter(Objects::nonNull)
            .toList();
    if (conditions.isEmpty()
        || conditions.stream().anyMatch(name -> name.startsWith("INTERNAL_ERROR"))) {
      return Optional.of(new Failure(Failure.Kind.ERROR_WITHOUT_CONDITION, describe(error)));
    }
    if (isFaultOfOrc(Throwables.getRootCause(error))) {
      count("stopped by ORC's reader, which fails on that file in any query");
      return Optional.empty();
    }
    Optional<String> refusal =
        conditions.stream().filter(name -> REFUSAL.matcher(name).lookingAt()).findFirst();
    String outcome = refusal.isPresent() ? "refused" : "stopped by another error";
    count(outcome);
    count(outcome + ": " + refusal.orElse(conditions.get(0)));
    return ordinary
        ? Optional.of(new Failure(Failure.Kind.ORDINARY_REFUSED, describe(error)))
        : Optional.empty();
  }

  /** ORC cannot convert the elements of arrays to another type if its first batch has none. */
  private static boolean isFaultOfOrc(Throwable cause) {
    return cause instanceof ArrayIndexOutOfBoundsException
        && Stream.of(cause.getStackTrace())
            .limit(1)
            .anyMatch(frame -> frame.getClassName().contains("orc.impl.ConvertTreeReaderFactory"));
  }

  /** The error's condition, with the reason that the guard gives for a refusal. */
  private static String conditionOf(SparkThrowable error) {
    return "BUCKET_REWRITE_WOULD_LOSE_DATA".equals(error.getCondition())
        ? error.getCondition() + " (" + error.getMessageParameters().get("reason") + ")"
        : error.getCondition();
  }

  private static String describe(Throwable error) {
    Throwable root = Throwables.getRootCause(error);
    return StringUtils.abbreviate(error.toString().lines().findFirst().orElse(""), 500)
        + (root == error ? "" : "\n  caused by " + StringUtils.abbreviate(root.toString(), 300))
        + "\n  at "
        + Stream.of(root.getStackTrace()).limit(3).toList();
  }

  private void count(String name) {
    totals.merge(name, 1, Integer::sum);
  }
}
