package org.apache.spark.sql.hive.bucketing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Random queries on random tables give the rows that they give on unbucketed twins. The system
 * properties {@code brigade.random.seed}, {@code .warehouses} and {@code .queries} (for each
 * warehouse) choose another or a longer run.
 */
class RandomQueryTest {
  private static final int SEED = Integer.getInteger("brigade.random.seed", 1);
  private static final int WAREHOUSES = Integer.getInteger("brigade.random.warehouses", 4);
  private static final int QUERIES = Integer.getInteger("brigade.random.queries", 40);
  private static final List<String> TABLES = List.of("t1", "t2", "t3", "t4");

  private int queries;
  private int inPlace;
  private int withRows;

  @TestFactory
  Stream<DynamicTest> rowsAreThoseOfUnbucketedTwins() {
    return Stream.concat(
        IntStream.range(SEED, SEED + WAREHOUSES)
            .mapToObj(seed -> DynamicTest.dynamicTest("seed " + seed, () -> run(seed))),
        Stream.of(DynamicTest.dynamicTest("a good share needs no shuffle", this::assertShares)));
  }

  private void run(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Warehouse db = new Warehouse();
    db.twin.conf().set("spark.sql.adaptive.enabled", false);
    db.twin.conf().set("spark.sql.codegen.wholeStage", false);
    db.twin.conf().set("spark.sql.shuffle.partitions", 1);
    db.twin.conf().set("spark.sql.leafNodeDefaultParallelism", 1);
    db.twin.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    RandomTables tables = new RandomTables(db, random);
    for (String table : TABLES) {
      tables.create(table);
      // From memory the twins answer in a fraction of the time.
      Dataset<Row> twin = db.twin.table(table);
      db.twin.createDataFrame(twin.collectAsList(), twin.schema()).createOrReplaceTempView(table);
    }
    RandomQueries generator = new RandomQueries(tables, TABLES, random);
    for (int i = 0; i < QUERIES; i++) {
      Map<String, String> settings = generator.settings();
      settings.forEach(db.spark.conf()::set);
      String sql = generator.query(random.nextInt(1, 4));
      Outcome outcome;
      try {
        outcome = db.run(sql);
      } catch (Exception e) {
        throw new AssertionError(sql + "\n" + settings, e);
      }
      assertThat(Outcome.sorted(outcome.rows()))
          .as("%s%n%s%n%s", sql, settings, outcome.plan())
          .isEqualTo(Outcome.sorted(db.twin.sql(sql).collectAsList()));
      queries++;
      withRows += outcome.rows().isEmpty() ? 0 : 1;
      inPlace +=
          outcome.shuffledRows().isEmpty()
                  && outcome.plan().matches("(?s).*(BucketedScan|Bucketed: true).*")
              ? 1
              : 0;
    }
  }

  private void assertShares() {
    System.out.printf(
        "%d random queries: %d had rows, %d used buckets and shuffled nothing%n",
        queries, withRows, inPlace);
    assertThat(withRows).isGreaterThan(queries / 2);
    assertThat(inPlace).isGreaterThan(queries / 8);
  }
}
