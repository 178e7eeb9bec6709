package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataType;

/**
 * Runs one golden file. Its commands run as written. Each query is analyzed as written too, and
 * then reads bucketed copies of its sources, keyed on the columns that this query needs.
 */
final class GoldenSession {
  private final SparkSession spark;
  private final GoldenFile file;
  private final BucketedCopies copies;
  private final long seed;
  private final Hash hash;
  private final boolean bucketsOnAllKeys;
  private final Map<LogicalPlan, List<InternalRow>> rowsBySource = new HashMap<>();
  private final Map<String, LogicalPlan> relations = new HashMap<>();

  GoldenSession(SparkSession spark, GoldenFile file, BucketedCopies copies, long seed) {
    this.spark = spark;
    this.file = file;
    this.copies = copies;
    this.seed = seed;
    Random random = Seeds.random(seed, file.name());
    hash = Seeds.pick(random, List.of(Hash.values()));
    bucketsOnAllKeys = random.nextInt(3) == 0;
    file.settings().forEach(spark.conf()::set);
  }

  /** Runs all commands, and the queries with the wanted numbers. */
  void run(Predicate<Integer> isWanted) throws IOException {
    SparkSession.setActiveSession(spark);
    for (GoldenFile.Statement statement : file.statements()) {
      Optional<Outcome> outcome = run(statement, isWanted.test(statement.number()));
      if (outcome.isPresent()) {
        outcome.get().save();
      }
    }
  }

  private Optional<Outcome> run(GoldenFile.Statement statement, boolean isWanted) {
    LogicalPlan plan;
    try {
      plan = spark.sql(statement.sql()).queryExecution().analyzed();
    } catch (Exception error) {
      Execution refused = Execution.failed(error);
      return refused.answer().equals(statement.expected())
          ? Optional.of(outcome(statement, Verdict.NO_TABLE, Set.of())).filter(it -> isWanted)
          : Optional.of(different(statement, refused, Map.of()));
    }
    if (plan instanceof Command) {
      rowsBySource.clear();
      Execution done = new Execution(Answer.ofRows(""), Set.of(), plan::toString);
      return statement.expected().isError()
          ? Optional.of(different(statement, done, Map.of()))
          : Optional.empty();
    }
    try {
      return isWanted ? Optional.of(check(statement, plan)) : Optional.empty();
    } catch (Exception notCopied) {
      return Optional.of(different(statement, Execution.failed(notCopied), Map.of()));
    }
  }

  private Outcome check(GoldenFile.Statement statement, LogicalPlan plan) {
    QueryTemplate query = QueryTemplate.of(spark, plan, this::rows);
    Map<Integer, List<Integer>> keys = keys(query);
    List<Source> tables =
        query.sources().values().stream()
            .filter(source -> !source.isInline() || keys.containsKey(source.id()))
            .toList();
    if (tables.stream().noneMatch(BucketedCopies::canStore)) {
      return outcome(
          statement, tables.isEmpty() ? Verdict.NO_TABLE : Verdict.NOT_STORABLE, Set.of());
    }
    Function<Source, LogicalPlan> bucketed =
        source ->
            tables.contains(source) && BucketedCopies.canStore(source)
                ? readCopy(source, keys.getOrDefault(source.id(), anyKey(source)))
                : source.plan();

    Map<String, String> settings = settings(statement);
    Execution.Shape shape = Execution.Shape.of(plan);
    Execution execution = Execution.of(spark, settings, query.fill(bucketed), shape);
    Verdict verdict =
        shape.agree(statement.expected(), execution.answer())
            ? Verdict.SAME
            : new GoldenJudge(spark, settings, shape)
                .judge(query, bucketed, statement.expected(), execution.answer());
    return verdict == Verdict.DIFFERENT
        ? different(statement, execution, settings)
        : outcome(statement, verdict, execution.features());
  }

  /** Half of the queries run with AQE, and half under one of the file's --CONFIG_DIM variants. */
  private Map<String, String> settings(GoldenFile.Statement statement) {
    Random random = Seeds.random(seed, file.name(), statement.number());
    Map<String, String> settings = new TreeMap<>();
    settings.put(Sessions.ADAPTIVE, String.valueOf(random.nextBoolean()));
    if (random.nextBoolean()) {
      settings.putAll(Seeds.pick(random, file.variants()));
    }
    return settings;
  }

  private List<InternalRow> rows(LogicalPlan source) {
    return rowsBySource.computeIfAbsent(
        source.canonicalized(),
        key ->
            List.of(
                Dataset.ofRows(spark, source).queryExecution().executedPlan().executeCollect()));
  }

  private Map<Integer, List<Integer>> keys(QueryTemplate query) {
    LogicalPlan optimized;
    try {
      optimized = Dataset.ofRows(spark, query.plan()).queryExecution().optimizedPlan();
    } catch (Exception refused) {
      // The run on the tables meets the same error, and compares it with the golden one.
      return Map.of();
    }
    return KeyChooser.choose(optimized);
  }

  private static List<Integer> anyKey(Source source) {
    List<DataType> types = source.types();
    return IntStream.range(0, types.size())
        .filter(position -> KeyChooser.isKeyType(types.get(position)))
        .limit(1)
        .boxed()
        .toList();
  }

  private LogicalPlan readCopy(Source source, List<Integer> key) {
    String table = copies.tableOf(source, hash, bucketsOnAllKeys ? key : key.subList(0, 1), key);
    LogicalPlan relation =
        relations.computeIfAbsent(
            table, name -> spark.table(name).queryExecution().analyzed().collectLeaves().head());
    return source.readFrom(((MultiInstanceRelation) relation).newInstance());
  }

  private Outcome different(
      GoldenFile.Statement statement, Execution execution, Map<String, String> settings) {
    Outcome outcome = outcome(statement, Verdict.DIFFERENT, execution.features());
    System.out.printf("DIFFERENT %s with %s%n%s%n", outcome.name(), settings, statement.sql());
    execution.logDifference(statement.expected(), Set.of());
    return outcome;
  }

  private Outcome outcome(GoldenFile.Statement statement, Verdict verdict, Set<Feature> features) {
    return new Outcome(file.name(), statement.number(), verdict, features);
  }
}
