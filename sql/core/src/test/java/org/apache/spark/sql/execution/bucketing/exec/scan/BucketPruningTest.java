package org.apache.spark.sql.execution.bucketing.exec.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser;
import org.apache.spark.sql.execution.bucketing.table.catalog.LayoutColumns;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Conditions whose combinations of values are far too many to list. */
class BucketPruningTest {
  private static final StructType SCHEMA =
      StructType.fromDDL("k INT, a INT, b INT, c INT, d INT, e INT");

  @Test
  void aLongConditionFixesAColumnOnlyIfAllItsBranchesDo() throws Exception {
    assertThat(pruning(rules("abcde")).mayPrune()).isTrue();
    assertThat(pruning(rules("abcde") + " OR k > 0").mayPrune()).isFalse();
  }

  @Test
  void aLongConditionOnOtherColumnsLeavesTheKeyItsBucket() throws Exception {
    String others = "(" + rules("abcde").replace("AND", "AND (a = 1 OR b = 2 OR c = 3) AND") + ")";
    assertThat(pruning(others + " AND k = 7").buckets(layout("k")))
        .isPresent()
        .isEqualTo(pruning("k = 7").buckets(layout("k")));
  }

  @Test
  void tooManyCombinationsOfKeysRuleOutNoBucket() throws Exception {
    assertThat(pruning(rules("abcde")).buckets(layout("a", "b", "c", "d", "e"))).isEmpty();
  }

  /** Any of 300 rules, each of which allows ten values in each column. */
  private static String rules(String columns) {
    return IntStream.range(0, 300)
        .mapToObj(
            rule ->
                columns
                    .chars()
                    .mapToObj(column -> (char) column + " IN " + tenValuesFrom(rule))
                    .collect(joining(" AND ", "(", ")")))
        .collect(joining(" OR "));
  }

  private static String tenValuesFrom(int first) {
    return IntStream.range(first, first + 10)
        .mapToObj(String::valueOf)
        .collect(joining(", ", "(", ")"));
  }

  private static BucketPruning pruning(String condition) throws Exception {
    return new BucketPruning(List.of(new CatalystSqlParser().parseExpression(condition)), SCHEMA);
  }

  private static BucketLayout layout(String... keys) {
    BucketSpec spec = new BucketSpec(8, Interop.seq(List.of(keys)), Interop.emptySeq());
    return LayoutColumns.layout(spec, BucketHash.SPARK, SCHEMA, "t");
  }
}
