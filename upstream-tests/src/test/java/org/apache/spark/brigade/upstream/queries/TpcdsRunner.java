package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;

/**
 * Runs TPC-DS queries on both warehouses and compares their rows, with ties broken alike. The
 * arguments are the seed, then the names of the queries.
 */
public final class TpcdsRunner {
  /** The unbucketed side runs in the way that is quickest. */
  private static final Map<String, String> PLAIN_SETTINGS =
      Map.of(
          Sessions.BROADCAST_THRESHOLD, "10m",
          Sessions.ADAPTIVE, "false",
          Sessions.SHUFFLE_PARTITIONS, "1");

  /** Stands in for the queries' LIMIT 100, beyond which a wrong row would go unseen. */
  private static final String LIMIT = "LIMIT 100000";

  private TpcdsRunner() {}

  public static void main(String[] arguments) throws IOException {
    long seed = Long.parseLong(arguments[0]);
    try (SparkSession spark = Sessions.start()) {
      TpcdsWarehouses warehouses = new TpcdsWarehouses(spark, seed);
      for (String name : List.of(arguments).subList(1, arguments.length)) {
        String sql =
            SparkResources.text("tpcds/" + name + ".sql").replaceAll("(?i)LIMIT 100\\b", LIMIT);
        warehouses.loadFor(sql);
        long start = System.nanoTime();
        compare(spark, name, sql, Seeds.random(seed, name)).save();
        System.out.printf("%s took %.1f s%n", name, (System.nanoTime() - start) / 1e9);
      }
    }
  }

  private static Outcome compare(SparkSession spark, String name, String sql, Random random) {
    LogicalPlan plain = analyze(spark, TpcdsWarehouses.PLAIN, sql);
    Execution.Shape shape = Execution.Shape.of(plain);
    Execution expected = Execution.of(spark, PLAIN_SETTINGS, plain, shape);

    Map<String, String> settings = Map.of(Sessions.ADAPTIVE, String.valueOf(random.nextBoolean()));
    LogicalPlan bucketed = analyze(spark, TpcdsWarehouses.BUCKETED, sql);
    if (random.nextBoolean()) {
      bucketed = keepFactsInTheirBuckets(bucketed);
    }
    Execution actual = Execution.of(spark, settings, bucketed, shape);

    if (shape.agree(expected.answer(), actual.answer())) {
      if (!expected.answer().isError()) {
        return new Outcome(name, 0, Verdict.SAME, actual.features());
      } else if (spark.sessionState().conf().ansiEnabled()) {
        // A few queries divide by zero at this scale. Without ANSI they have rows to compare.
        return Sessions.withSettings(
            spark,
            Map.of("spark.sql.ansi.enabled", "false"),
            () -> compare(spark, name, sql, random));
      }
    }
    System.out.printf("DIFFERENT %s with %s%n", name, settings);
    actual.logDifference(expected.answer(), shape.doubleColumns());
    return new Outcome(name, 0, Verdict.DIFFERENT, actual.features());
  }

  private static LogicalPlan analyze(SparkSession spark, String database, String sql) {
    spark.sql("USE " + database);
    return TotalOrder.impose(spark.sql(sql).queryExecution().analyzed());
  }

  /**
   * Without broadcasts, a join with date_dim shuffles the facts before they meet item or each
   * other. In a query that reads item, this asks for the other dimensions to be broadcast.
   */
  private static LogicalPlan keepFactsInTheirBuckets(LogicalPlan query) {
    if (Plans.operators(query).stream()
        .noneMatch(each -> table(each).equals(Optional.of("item")))) {
      return query;
    }
    return Plans.rewriteUp(
        query,
        operator ->
            table(operator)
                    .filter(table -> !table.equals("item") && !TpcdsWarehouses.isFact(table))
                    .isPresent()
                ? new ResolvedHint(operator, new HintInfo(Option.apply(BROADCAST$.MODULE$)))
                : operator);
  }

  private static Optional<String> table(LogicalPlan operator) {
    return operator instanceof LogicalRelation relation
        ? Optional.of(relation.catalogTable().get().identifier().table())
        : Optional.empty();
  }
}
