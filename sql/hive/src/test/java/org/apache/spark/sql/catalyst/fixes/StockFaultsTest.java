package org.apache.spark.sql.catalyst.fixes;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.python.PythonSQLUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The faults of stock Spark that our patches or its release 4.1.4 correct, and that need no
 * buckets. More are in {@link StockOptimizerFaultsTest} and {@link StockPushdownFaultsTest}.
 */
class StockFaultsTest {
  private final SparkSession spark = Sessions.create();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void positionalParametersKeepTheirOrder(boolean legacy) {
    spark.conf().set("spark.sql.legacy.parameterSubstitution.constantsOnly", legacy);
    Object[] values = IntStream.rangeClosed(1, 12).boxed().toArray();
    String query = "SELECT " + String.join(", ", Collections.nCopies(values.length, "?"));
    assertThat(spark.sql(query, values).first()).isEqualTo(RowFactory.create(values));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void unionKeepsThePartitioningThatItWasPlannedWith(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    // Equal branches would share one shuffle, whose partitioner hides the fault.
    String branch = "SELECT /*+ REPARTITION(2, id) */ id FROM range";
    Dataset<Row> counts =
        spark.sql("SELECT count(*) FROM (%s(4) UNION ALL %1$s(5)) GROUP BY id".formatted(branch));
    counts.queryExecution().executedPlan();
    spark.conf().set("spark.sql.unionOutputPartitioning", false);
    assertThat(rows(counts)).containsExactlyInAnyOrder("2", "2", "2", "2", "1");
  }

  @Test
  void anInterpretedAggregateKeepsItsOwnCopyOfACollatedString() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    String strings =
        "SELECT /*+ REPARTITION(1) */ collate(string(id), 'UTF8_LCASE') AS s FROM range(9, 20, 1, 1)";
    assertThat(rows(spark.sql("SELECT min(s) FROM (" + strings + ")"))).containsExactly("10");
  }

  @Test
  void aCorrelatedLimitKeepsItsOrder() {
    String least = "SELECT y FROM VALUES (2), (1), (3) u(y) WHERE x > 0 ORDER BY y LIMIT 1";
    assertThat(rows(spark.sql("SELECT (" + least + ") FROM VALUES (1) t(x)"))).containsExactly("1");
  }

  @Test
  void fullJoinQueuesTheMatchesOfOneRowAtATime() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    String side = "(SELECT id div 1000 AS k, id FROM range(300))";
    SparkPlan plan =
        spark
            .sql("SELECT * FROM %s l FULL JOIN %1$s r ON l.k = r.k".formatted(side))
            .queryExecution()
            .executedPlan();
    assertThat(plan.executeTake(5)).hasSize(5);
    SparkPlan join = plan.find(node -> node instanceof SortMergeJoinExec).get();
    assertThat(join.longMetric("numOutputRows").value()).isEqualTo(300);

    // The join resumes within a key, also within the last one, and knows which rows have matched.
    String keys = "(SELECT nullif(id %% %d, 0) AS k, id FROM range(60))";
    String query =
        "SELECT * FROM %s l FULL JOIN %s r ON l.k = r.k AND l.id > r.id + 20"
            .formatted(keys.formatted(7), keys.formatted(5));
    List<String> generated = rows(spark.sql(query));
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    assertThat(generated).containsExactlyInAnyOrderElementsOf(rows(spark.sql(query)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "ORC"})
  void partitionedTableCreatedFromNestedValuesCanBeRead(String format) {
    spark.sql(
        """
        CREATE TABLE nested_values PARTITIONED BY (d) STORED AS %s AS
        SELECT id, array(id) AS a, map(id, id) AS m, named_struct('x', id) AS s, 1 AS d
        FROM range(1, 3)"""
            .formatted(format));
    try {
      assertThat(rows(spark.sql("SELECT id, string(a), string(m), s.x FROM nested_values")))
          .containsExactlyInAnyOrder("1 [1] {1 -> 1} 1", "2 [2] {2 -> 2} 2");
    } finally {
      spark.sql("DROP TABLE nested_values");
    }
  }

  @Test
  void randomFilterOnACommonTableExpressionIsAppliedOnce() {
    Dataset<Row> halves =
        spark.sql(
            """
            WITH c AS (SELECT id, rand(1) AS r FROM range(20000))
            SELECT r FROM c WHERE rand(2) < 0.5 UNION ALL SELECT r FROM c WHERE rand(3) < 0.5""");
    assertThat(halves.collectAsList()).hasSizeBetween(19_000, 21_000);
  }

  @Test
  void modeComparesBinaryValuesByContent() {
    spark.sql(
        """
        CREATE TEMPORARY VIEW letters AS
        SELECT binary(x) AS b FROM VALUES ('a'), ('b'), ('b'), ('b'), ('c') t(x)""");
    assertThat(rows(spark.sql("SELECT string(mode(b, true)) FROM letters"))).containsExactly("b");
  }

  @Test
  void modeComparesBinaryFieldsBesideCollatedOnesByContent() {
    String query =
        """
        SELECT string(mode(named_struct('s', s COLLATE UTF8_LCASE, 'b', binary(b)), true).b)
        FROM VALUES ('x', 'a'), ('x', 'b'), ('X', 'b'), ('x', NULL) t(s, b)""";
    assertThat(rows(spark.sql(query))).containsExactly("b");
  }

  @Test
  void modeAddsUpTheCountsOfNestedDoublesAcrossBuffers() {
    // The other groups make the aggregate sort, so that group 0 is merged from two buffers.
    Dataset<Row> values =
        spark
            .sql(
                """
                SELECT if(id BETWEEN 3 AND 202, id, 0) AS g, array(if(id < 206, 1D, 2D)) AS a
                FROM range(0, 211, 1, 1)""")
            .localCheckpoint();
    Column modes = PythonSQLUtils.internalFn("pandas_mode", col("a"), lit(false));
    assertThat(
            rows(
                values
                    .groupBy("g")
                    .agg(functions.mode(col("a")).cast("string"), modes.cast("string"))
                    .orderBy("g")
                    .limit(1)))
        .containsExactly("0 [1.0] [[1.0]]");
  }

  @Test
  void pandasModeComparesBinaryValuesByContent() {
    Column modes = PythonSQLUtils.internalFn("pandas_mode", col("b"), lit(false));
    Dataset<Row> letters =
        spark.sql("SELECT binary(x) AS b FROM VALUES ('a'), ('b'), ('b'), (NULL) t(x)");
    assertThat(rows(letters.select(modes.cast("array<string>").cast("string"))))
        .containsExactly("[b]");
  }

  @ParameterizedTest
  @CsvSource({"true, a", "false, a", "true, c", "false, c"})
  void parquetColumnThatTwoFieldsSelectIsRefused(boolean vectorized, String second) {
    spark.conf().set("spark.sql.parquet.fieldId.read.enabled", true);
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", vectorized);
    Metadata id = new MetadataBuilder().putLong("parquet.field.id", 1).build();
    String path = Sessions.scratch().resolve("file").toString();
    spark.range(7, 9, 1, 1).select(col("id").as("a", id)).write().parquet(path);

    // The field a selects the column by its name, and c by its id.
    StructType schema =
        new StructType()
            .add("b", DataTypes.LongType, true, id)
            .add(second, DataTypes.LongType, true, second.equals("a") ? Metadata.empty() : id);
    assertThatThrownBy(() -> rows(spark.read().schema(schema).parquet(path)))
        .hasStackTraceContaining("PARQUET_FIELD_REQUESTED_MORE_THAN_ONCE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          array_distinct(array(minus, plus))            | [0.0]
          array_union(array(minus), array(plus))        | [0.0]
          array_intersect(array(minus), array(plus))    | [0.0]
          array_except(array(plus), array(minus))       | []
          arrays_overlap(array(minus), array(plus))     | true
          arrays_overlap(array(plus), array(minus))     | true
          """)
  void arrayFunctionsKnowOneZero(String call, String expected) {
    assertOnZeros(call, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          array_distinct(array(array(minus), array(plus), NULL))     | [[0.0], null]
          array_distinct(array(struct(minus, 1)))                    | [{0.0, 1}]
          array_union(array(array(minus)), array(array(plus)))       | [[0.0]]
          array_intersect(array(array(minus)), array(array(plus)))   | [[0.0]]
          array_except(array(array(minus)), array(array(plus + 1)))  | [[0.0]]
          """)
  void arrayFunctionsNormalizeNestedZeros(String call, String expected) {
    assertOnZeros(call, expected);
  }

  @Test
  void cachedOrderCanBeUsedTwice() {
    spark.sql("CACHE TABLE ordered AS SELECT id FROM range(3) ORDER BY id DESC");
    try {
      String query =
          "WITH c AS (SELECT * FROM ordered) SELECT count(*) FROM c x JOIN c y ON x.id = y.id";
      assertThat(rows(spark.sql(query))).containsExactly("3");
    } finally {
      spark.sql("UNCACHE TABLE ordered");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"float", "double"})
  void cachedBatchWithNaNIsNotSkipped(String type) {
    spark.sql(
        "CACHE TABLE nan AS SELECT /*+ COALESCE(1) */ %s(x) AS x FROM VALUES ('NaN'), ('1.5') t(x)"
            .formatted(type));
    try {
      for (String filter : List.of("x = %s('NaN')", "x > %s(2)")) {
        assertThat(rows(spark.table("nan").where(filter.formatted(type)))).containsExactly("NaN");
      }
    } finally {
      spark.sql("UNCACHE TABLE nan");
    }
  }

  @Test
  void aSerDeTableReadsItsNullPartition() {
    spark.sql("CREATE TABLE undated (k INT) PARTITIONED BY (d INT) STORED AS TEXTFILE");
    spark.sql("INSERT INTO undated PARTITION (d = NULL) VALUES (1)");
    assertThat(rows(spark.sql("TABLE undated"))).containsExactly("1 null");
    spark.conf().set("spark.sql.hive.metastorePartitionPruning", false);
    assertThat(
            rows(
                spark.sql(
                    "SELECT k FROM undated WHERE d IS NULL AND d <=> (SELECT max(id) FROM range(0))")))
        .containsExactly("1");
    spark.sql("DROP TABLE undated");
  }

  @Test
  void orcTakesAnInListWithNull() {
    spark.sql("CREATE TABLE listed USING orc AS SELECT id FROM range(3)");
    assertThat(rows(spark.sql("SELECT id FROM listed WHERE id IN (1, 7, NULL)")))
        .containsExactly("1");
    spark.sql("DROP TABLE listed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"float", "double"})
  void aggregatesGroupEqualFloatingPointValues(String type) {
    String values =
        """
        FROM (SELECT %s(element_at(array('-0.0', '0.0', '-0.0', '0.0', '1', '1', '1', 'NaN', 'NaN',
                                         'NaN'), int(id))) AS x
              FROM range(1, 11, 1, 5))"""
            .formatted(type);
    String sets =
        "SELECT string(sort_array(collect_set(x))), string(sort_array(collect_set(array(x)))) ";
    assertThat(rows(spark.sql(sets + values)))
        .containsExactly("[0.0, 1.0, NaN] [[0.0], [1.0], [NaN]]");
    String modes = "SELECT mode(x), mode(struct(x)).x, string(approx_top_k(x, 1)) ";
    assertThat(rows(spark.sql(modes + values))).containsExactly("0.0 0.0 [{0.0, 4}]");
    Column pandasMode = PythonSQLUtils.internalFn("pandas_mode", col("x"), lit(true));
    assertThat(rows(spark.sql("SELECT x " + values).select(pandasMode.cast("string"))))
        .containsExactly("[0.0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          collate(s, 'UTF8_LCASE') | 'nan', 'NAN' AS again, NULL, 'x' | 7 7 5 null
          double(s)                | double('NaN'), 0, NULL           | 7 null 5
          binary(s)                | binary('NaN'), NULL              | 7 5
          """)
  void pivotMatchesValuesAsEqualityDoes(String column, String values, String expected) {
    String query =
        """
        SELECT * FROM (SELECT %s AS p, v FROM VALUES ('NaN', 4), ('NaN', 3), (NULL, 5) t(s, v))
        PIVOT (sum(v) FOR p IN (%s))""";
    assertThat(rows(spark.sql(query.formatted(column, values)))).containsExactly(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"'🚀aa'", "concat('🚀aa', repeat('b', int(id)))"})
  void regularExpressionsCountCharacters(String text) {
    String query =
        """
        SELECT regexp_instr(%s, 'a'), regexp_replace(%1$s, 'a', '-', 3),
               regexp_replace(%1$s, 'a', '-', 4)
        FROM range(1)""";
    assertThat(rows(spark.sql(query.formatted(text)))).containsExactly("2 🚀a- 🚀aa");
  }

  /** Runs a call on -0.0 and 0.0 of both types, as constants and in generated code. */
  private void assertOnZeros(String call, String expected) {
    for (String type : List.of("float", "double")) {
      for (String zero : List.of("0", "id")) {
        String query =
            "SELECT string(%s) FROM (SELECT -%s(%s) AS minus, %2$s(%3$s) AS plus FROM range(1))"
                .formatted(call, type, zero);
        assertThat(rows(spark.sql(query))).as(query).containsExactly(expected);
      }
    }
  }

  static List<String> rows(Dataset<Row> query) {
    return query.collectAsList().stream().map(row -> row.mkString(" ")).toList();
  }
}
