package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.classic.SparkSession;

/** Runs golden files. The arguments are the seed, then names of the form FILE or FILE:NUMBER. */
public final class GoldenRunner {
  private GoldenRunner() {}

  public static void main(String[] arguments) throws IOException {
    long seed = Long.parseLong(arguments[0]);
    try (SparkSession spark = Sessions.start()) {
      SuiteTables.create(spark);
      Set<String> suiteTables = tables(spark);
      BucketedCopies copies = new BucketedCopies(spark, seed);
      for (String name : List.of(arguments).subList(1, arguments.length)) {
        long start = System.nanoTime();
        String[] parts = name.split(":");
        new GoldenSession(spark.newSession(), GoldenFile.read(parts[0]), copies, seed)
            .run(number -> parts.length == 1 || Integer.parseInt(parts[1]) == number);
        dropAllBut(spark, suiteTables);
        System.out.printf("%s took %.1f s%n", name, (System.nanoTime() - start) / 1e9);
      }
    }
  }

  private static Set<String> tables(SparkSession spark) {
    return Set.copyOf(Plans.list(spark.sharedState().externalCatalog().listTables("default")));
  }

  /** Some files leave tables and views behind. */
  private static void dropAllBut(SparkSession spark, Set<String> kept) {
    for (String table : tables(spark)) {
      if (!kept.contains(table)) {
        spark.sharedState().externalCatalog().dropTable("default", table, false, true);
      }
    }
  }
}
