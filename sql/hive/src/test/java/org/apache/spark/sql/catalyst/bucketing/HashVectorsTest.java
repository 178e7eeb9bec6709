package org.apache.spark.sql.catalyst.bucketing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.bucketing.table.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.apache.spark.sql.types.DataType;
import org.junit.jupiter.api.Test;

/** Compares with keys that Hive's own code hashed. */
class HashVectorsTest {
  private static final Warehouse DB = new Warehouse();

  @Test
  void agreesWithHiveInterpretedAndGenerated() throws IOException {
    List<String> lines =
        Resources.readLines(Resources.getResource("fixtures/hash-vectors.tsv"), UTF_8);
    int checked = 0;
    for (String line : lines.subList(1, lines.size())) {
      String[] vector = line.split("\t");
      if (vector[9].contains("nanos-not-representable") || isOnlyHive2(vector)) {
        continue;
      }
      BucketHash hash = TableLayouts.hiveHash(vector[0]);
      ZoneId zone = ZoneId.of(vector[7]);
      DB.spark.conf().set("spark.sql.session.timeZone", zone.getId());
      Project values =
          (Project) DB.spark.sql("SELECT " + vector[2]).queryExecution().optimizedPlan();
      List<Expression> keys =
          Interop.list(values.projectList()).stream().map(key -> ((Alias) key).child()).toList();
      List<DataType> types = Stream.of(vector[1].split(";")).map(DataType::fromDDL).toList();
      Expression bucket =
          new HashScheme(hash, HashScheme.of(hash, types).keyTypes(), zone)
              .bucket(keys, Integer.MAX_VALUE);
      int expected = (Integer.parseInt(vector[3]) & Integer.MAX_VALUE) % Integer.MAX_VALUE;

      assertThat(bucket.eval(null)).as(line).isEqualTo(expected);
      UnsafeProjection generated =
          GenerateUnsafeProjection.generate(Interop.seq(List.of(bucket)), false);
      assertThat(generated.apply(InternalRow.empty()).getInt(0)).as(line).isEqualTo(expected);
      checked++;
    }
    assertThat(checked).isGreaterThan(560);
  }

  private static boolean isOnlyHive2(String[] vector) {
    return vector[9].contains("differs-by-hive-version") && !vector[6].contains("4.1.0");
  }

  @Test
  void functionGoesByAColumnsDeclaredType() {
    DB.run("CREATE TABLE typed (s STRING, v VARCHAR(5), c CHAR(5)) STORED AS ORC");
    DB.run("INSERT INTO typed VALUES ('a', 'a', 'a')");
    Row buckets =
        DB.run(
                "SELECT hive_bucket(1, 1000, s), HIVE_BUCKET(1, 1000, v), hive_bucket(1, 1000, c) FROM typed")
            .rows()
            .get(0);
    assertThat(buckets).isEqualTo(RowFactory.create(97, 31 + 97, 31 + 97));
  }

  @Test
  void functionRefusesBadArguments() {
    DB.refuses("SELECT hive_bucket(3, 4, 1)", "HIVE_BUCKET_INVALID_ARGUMENT");
    DB.refuses("SELECT hive_bucket(1, 0, 1)", "HIVE_BUCKET_INVALID_ARGUMENT");
    DB.refuses("SELECT hive_bucket(1, loc, k) FROM src", "HIVE_BUCKET_INVALID_ARGUMENT");
    DB.refuses("SELECT hive_bucket(1, 4)", "WRONG_NUM_ARGS");
    DB.refuses("SELECT hive_bucket(1, 4, INTERVAL 1 DAY)", "BUCKET_KEY_NOT_HASHABLE");
  }

  @Test
  void namesTheBuild() {
    assertThat(DB.run("SELECT brigade_version() AS v").column("v"))
        .containsExactly(DB.spark.sparkContext().getConf().get("spark.brigade.version"));
  }
}
