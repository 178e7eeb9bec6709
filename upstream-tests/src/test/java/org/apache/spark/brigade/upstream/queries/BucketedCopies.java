package org.apache.spark.brigade.upstream.queries;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Bucketed, sorted tables that hold the rows of sources. Queries and files share them. */
final class BucketedCopies {
  private static final String DATABASE = "bucketed";

  /** Counts that meet as they are, or when coalesced or split. */
  private static final List<Integer> COUNTS = List.of(1, 2, 2, 2, 4);

  private record Copy(
      List<InternalRow> rows,
      List<DataType> types,
      Hash hash,
      List<Integer> keys,
      List<Integer> order) {}

  private final SparkSession writer;
  private final long seed;
  private final Map<Copy, String> tables = new HashMap<>();
  private int written;

  /** It writes in a session of its own, which no golden file's settings reach. */
  BucketedCopies(SparkSession spark, long seed) {
    this.writer = spark.newSession();
    this.seed = seed;
    writer.conf().set(Sessions.ADAPTIVE, false);
    writer.conf().set(Sessions.SHUFFLE_PARTITIONS, 1);
    writer.sql("CREATE DATABASE " + DATABASE);
  }

  static boolean canStore(Source source) {
    return source.types().stream().allMatch(new ParquetFileFormat()::supportDataType)
        && source.types().stream().anyMatch(KeyChooser::isKeyType);
  }

  /**
   * The name of a table with the source's rows. It is a native one if Hive lacks one of the types.
   *
   * @param keys the positions of the bucket columns
   * @param order the positions of the sort columns
   */
  String tableOf(Source source, Hash hash, List<Integer> keys, List<Integer> order) {
    Hash possible = fitsHive(source.types()) ? hash : Hash.NATIVE;
    return tables.computeIfAbsent(
        new Copy(source.rows(), source.types(), possible, keys, order), this::write);
  }

  private static boolean fitsHive(List<DataType> types) {
    return types.stream()
        .allMatch(
            type ->
                type.equals(DataTypes.FloatType)
                    || type.equals(DataTypes.DoubleType)
                    || (KeyChooser.isKeyType(type)
                        && !type.existsRecursively(part -> part instanceof StructType)));
  }

  private String write(Copy copy) {
    Random random = Seeds.random(seed, copy.rows, copy.order);
    String table = DATABASE + ".t" + written++;
    String format = fitsHive(copy.types) && random.nextBoolean() ? "orc" : "parquet";
    String clauses =
        copy.hash.clauses(format, names(copy.keys), names(copy.order), Seeds.pick(random, COUNTS));
    // A second write gives the scan several files a bucket to merge.
    int first = random.nextInt(5) == 0 ? copy.rows.size() / 2 : copy.rows.size();
    System.out.printf(
        "Table %s: %d + %d rows, %s%n", table, first, copy.rows.size() - first, clauses);

    StructType schema = new StructType();
    for (DataType type : copy.types) {
      schema = schema.add("c" + schema.size(), type);
    }
    if (first == 0) {
      // Like an empty table of a golden file, it has no files.
      writer.sql("CREATE TABLE %s (%s) %s".formatted(table, schema.toDDL(), clauses));
    } else {
      stage(schema, copy.rows.subList(0, first));
      writer.sql("CREATE TABLE %s %s AS SELECT * FROM staged".formatted(table, clauses));
    }
    if (first < copy.rows.size()) {
      stage(schema, copy.rows.subList(first, copy.rows.size()));
      writer.sql("INSERT INTO %s SELECT * FROM staged".formatted(table));
    }
    return table;
  }

  private void stage(StructType schema, List<InternalRow> rows) {
    LogicalPlan relation =
        new LocalRelation(
            Plans.seq(List.<Attribute>copyOf(Plans.list(DataTypeUtils.toAttributes(schema)))),
            Plans.seq(rows),
            false,
            Option.empty());
    Dataset.ofRows(writer, relation).createOrReplaceTempView("staged");
  }

  private static List<String> names(List<Integer> positions) {
    return positions.stream().map(position -> "c" + position).toList();
  }
}
