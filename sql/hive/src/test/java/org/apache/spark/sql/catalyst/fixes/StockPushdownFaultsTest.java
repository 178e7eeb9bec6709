package org.apache.spark.sql.catalyst.fixes;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.apache.spark.sql.catalyst.fixes.StockFaultsTest.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults of stock Spark in the filters that it pushes down to Parquet and ORC. */
class StockPushdownFaultsTest {
  private final SparkSession spark = Sessions.create();
  private final String path = Sessions.scratch().resolve("files").toString();

  @ParameterizedTest
  @CsvSource({
    "parquet, parquet.enable.dictionary=true",
    "parquet, parquet.enable.dictionary=false parquet.bloom.filter.enabled=true",
    "orc, orc.bloom.filter.columns=d"
  })
  void aFilterOnZeroFindsBothZeros(String format, String settings) {
    // Each array becomes a file, and each of its values a page.
    Dataset<Row> values =
        local(
            """
            SELECT file, double(text) AS d, float(text) AS f
            FROM (SELECT posexplode(array(array('-0.0'), array('0.0'), array('-1', '-0.0', '1'),
                         array('0.0', NULL), array('8', '9'))) AS (file, texts))
            LATERAL VIEW explode(texts) x AS text LATERAL VIEW explode(sequence(1, 100)) copies""");
    DataFrameWriter<Row> writer =
        values.coalesce(1).write().option("parquet.page.row.count.limit", 100);
    for (String setting : settings.split(" ")) {
      writer.option(setting.split("=")[0], setting.split("=")[1]);
    }
    writer.partitionBy("file").format(format).save(path);
    Dataset<Row> files = spark.read().format(format).load(path).select("file", "d", "f");

    assertSameRows(
        files,
        values,
        "d = 0",
        "d >= 0",
        "d <= -0D",
        "f = float('-0.0')",
        "d <=> -0D",
        "NOT d <=> 0",
        "d IN (0, 20)",
        "d IN (0, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30)",
        "d < 0 OR f > 0");
    assertThat(scannedRows(files.where("file = 4 AND d = 0"))).isZero();
  }

  @Test
  void aBoundWithinAStoredMillisecondLosesNoRow() {
    spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS");
    Dataset<Row> times =
        local(
            """
            SELECT timestamp_millis(file) AS t, file
            FROM VALUES (-2), (-1), (1), (2), (NULL) AS x(file)""");
    times.coalesce(1).write().partitionBy("file").parquet(path);
    Dataset<Row> files = spark.read().parquet(path);

    for (int micros : new int[] {-1500, 1500}) {
      // The two signs also take turns with the two Java classes of a pushed time.
      spark.conf().set("spark.sql.datetime.java8API.enabled", micros < 0);
      for (String filter :
          List.of(
              "t < %s",
              "t >= %s",
              "t <> %s",
              "NOT t <=> %s",
              "t NOT IN (%s, timestamp_millis(2))",
              "t <= %s OR t > %1$s")) {
        assertSameRows(files, times, filter.formatted("timestamp_micros(" + micros + ")"));
      }
    }
    assertThat(scannedRows(files.where("t < timestamp_micros(-1500)"))).isEqualTo(1);
  }

  @Test
  void aBloomFilterHidesNoNaN() {
    double otherNaN = Double.longBitsToDouble(0xfff8000000000000L);
    spark
        .createDataFrame(List.of(RowFactory.create(otherNaN)), StructType.fromDDL("d DOUBLE"))
        .write()
        .options(
            Map.of("parquet.enable.dictionary", "false", "parquet.bloom.filter.enabled", "true"))
        .parquet(path);
    assertThat(rows(spark.read().parquet(path).where("d = double('NaN')"))).containsExactly("NaN");
  }

  @Test
  void aMaximumThatLeavesOutNaNHidesNoNaN() throws IOException {
    Dataset<Row> values = local("SELECT double(x) AS d FROM VALUES ('1'), ('NaN') AS t(x)");
    values.coalesce(1).write().parquet(path);
    rewriteFooterAsArrowWould(Path.of(URI.create(spark.read().parquet(path).inputFiles()[0])));

    for (String firstVersionSources : List.of("parquet", "")) {
      spark.conf().set("spark.sql.sources.useV1SourceList", firstVersionSources);
      Dataset<Row> file = spark.read().parquet(path);
      assertSameRows(file, values, "d > 5", "d <> 1", "d IN (7, double('NaN'))");
      assertThat(scannedRows(file.where("d = 5"))).isZero();
    }
  }

  @Test
  void aLowerBoundStillSkipsTheFilesOfSpark() {
    spark.sql("SELECT 1D AS d").write().parquet(path);
    assertThat(scannedRows(spark.read().parquet(path).where("d > 5"))).isZero();
  }

  /** Gives a file of one number and NaN that number as its maximum. */
  private static void rewriteFooterAsArrowWould(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    ByteBuffer tail = ByteBuffer.allocate(8).order(LITTLE_ENDIAN).put(bytes, bytes.length - 8, 8);
    int start = bytes.length - 8 - tail.getInt(0);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(bytes, start, tail.getInt(0)));
    footer.setCreated_by("parquet-cpp-arrow version 21.0.0");
    Statistics statistics =
        footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().getStatistics();
    statistics.setMax_value(statistics.getMin_value()).setMax(statistics.getMin_value());

    ByteArrayOutputStream rewritten = new ByteArrayOutputStream();
    rewritten.write(bytes, 0, start);
    Util.writeFileMetaData(footer, rewritten);
    rewritten.write(tail.putInt(0, rewritten.size() - start).array());
    Files.write(file, rewritten.toByteArray());
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
  }

  /** The rows of a query, in memory, where no filter is pushed down. */
  private Dataset<Row> local(String query) {
    Dataset<Row> result = spark.sql(query);
    return spark.createDataFrame(result.collectAsList(), result.schema());
  }

  private static void assertSameRows(Dataset<Row> files, Dataset<Row> local, String... filters) {
    for (String filter : filters) {
      List<String> expected = rows(local.where(filter)).stream().sorted().toList();
      assertThat(rows(files.where(filter)).stream().sorted().toList())
          .as(filter)
          .isNotEmpty()
          .hasSameSizeAs(expected)
          .isEqualTo(expected);
    }
  }

  private static long scannedRows(Dataset<Row> query) {
    query.collectAsList();
    SparkPlan scan = query.queryExecution().executedPlan().collectLeaves().head();
    return scan.longMetric("numOutputRows").value();
  }
}
