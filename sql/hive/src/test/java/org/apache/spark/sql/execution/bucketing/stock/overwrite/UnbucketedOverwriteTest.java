package org.apache.spark.sql.execution.bucketing.stock.overwrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.committer.manifest.ManifestCommitterFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.internal.io.HadoopMapReduceCommitProtocol;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.execution.bucketing.testing.Hooks;
import org.apache.spark.sql.execution.bucketing.testing.Outcome;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed overwrite of an unbucketed table or path keeps the old rows. */
class UnbucketedOverwriteTest {
  private static final Warehouse DB = Warehouse.onHadoopsOwnFileSystem();
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static final String OLD = "SELECT id AS k, int(id % 2) AS d FROM range(4)";
  private static final String NEW = "SELECT id AS k, int(1 + id % 2) AS d FROM range(10, 14, 1, 2)";
  private static final String FAILING =
      "SELECT id AS k, 1 AS d FROM range(10, 14, 1, 1) WHERE 1 DIV (id - 13) < 9";

  private final String t = "t" + TABLES.incrementAndGet();
  private final java.nio.file.Path path = Sessions.scratch().resolve(t);

  @AfterEach
  void clearHooks() {
    Hooks.clear();
  }

  private static DataFrameWriter<Row> overwrite(String query) {
    return DB.spark.sql(query).write().mode("overwrite");
  }

  private static void assertRows(Dataset<Row> actual, String query) {
    assertThat(Outcome.sorted(actual.select("k", "d").collectAsList()))
        .isEqualTo(Outcome.sorted(DB.spark.sql(query).collectAsList()));
  }

  private void assertTableHolds(String query) {
    DB.run("REFRESH TABLE " + t);
    assertRows(DB.spark.table(t), query);
  }

  private static List<String> tree(java.nio.file.Path root) throws IOException {
    try (Stream<java.nio.file.Path> all = Files.walk(root)) {
      return all.map(each -> root.relativize(each).toString()).sorted().toList();
    }
  }

  private static List<String> shape(java.nio.file.Path root) throws IOException {
    return tree(root).stream()
        .map(name -> name.replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", ""))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"1, true", "2, true", "2, false"})
  void aPathKeepsItsFilesOnFailureAndLooksFreshOnSuccess(int algorithm, boolean partitioned)
      throws IOException {
    String[] by = partitioned ? new String[] {"d"} : new String[0];
    overwrite(OLD).partitionBy("d").parquet(path.toString());
    Files.writeString(Files.createDirectories(path.resolve("_spark_notes")).resolve("0"), "");
    List<String> before = tree(path);
    Consumer<String> save =
        query ->
            overwrite(query)
                .option("mapreduce.fileoutputcommitter.algorithm.version", algorithm)
                .partitionBy(by)
                .parquet(path.toString());

    assertThatThrownBy(() -> save.accept(FAILING)).hasStackTraceContaining("DIVIDE_BY_ZERO");
    assertThat(tree(path)).isEqualTo(before);

    // What a killed job has left must not be committed along with ours.
    Files.writeString(
        Files.createDirectories(path.resolve("_temporary/0/task_1")).resolve("stale"), "");
    Hooks.before =
        (call, file) -> {
          if (call.equals("create") && file.getName().equals("_SUCCESS")) {
            assertThat(path.resolve("d=0")).as("old rows beside the marker").doesNotExist();
          }
        };
    save.accept(NEW);
    Hooks.clear();
    java.nio.file.Path fresh = Sessions.scratch().resolve("fresh");
    DB.spark.sql(NEW).write().partitionBy(by).parquet(fresh.toString());
    assertThat(shape(path)).isEqualTo(shape(fresh));
    assertRows(DB.spark.read().parquet(path.toString()), NEW);
  }

  @Test
  void anOldFileGoesThoughItChangesWhileTheQueryRuns() throws IOException {
    java.nio.file.Path old = Files.writeString(Files.createDirectory(path).resolve("000000_0"), "");
    Hooks.before =
        (call, file) -> {
          if (call.equals("create") && file.getName().startsWith("part-")) {
            Files.writeString(old, "{\"k\": 1, \"d\": 1}");
          }
        };
    overwrite(NEW).json(path.toString());
    assertRows(DB.spark.read().json(path.toString()), NEW);
  }

  /** Leaves the job's id out of the files' names. */
  public static class FixedNames extends SQLHadoopMapReduceCommitProtocol {
    private static final long serialVersionUID = 1;

    public FixedNames(String jobId, String path, boolean dynamicPartitionOverwrite) {
      super(jobId, path, dynamicPartitionOverwrite);
    }

    @Override
    public String getFilename(TaskAttemptContext task, FileNameSpec spec) {
      return "part-" + task.getTaskAttemptID().getTaskID().getId();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"static", "dynamic"})
  void aProtocolMayUseTheOldNamesAgain(String mode) {
    DB.run("CREATE TABLE " + t + " (k BIGINT, d INT) USING json PARTITIONED BY (d)");
    DB.run("ALTER TABLE " + t + " ADD PARTITION (d = 1) LOCATION '" + path + "'");
    DB.with(
        Map.of(
            "spark.sql.sources.commitProtocolClass",
            FixedNames.class.getName(),
            "spark.sql.sources.partitionOverwriteMode",
            mode),
        () -> {
          DB.run("INSERT INTO " + t + " VALUES (1, 1), (2, 2)");
          DB.refuses("INSERT OVERWRITE " + t + " " + FAILING, "DIVIDE_BY_ZERO");
          assertTableHolds("VALUES (1L, 1), (2L, 2) AS rows(k, d)");
          DB.run("INSERT OVERWRITE " + t + " " + NEW);
        });
    assertTableHolds(NEW);
    assertThat(path.getParent().toFile().list()).containsExactly(t);
  }

  @ParameterizedTest
  @CsvSource({
    "parquet.enable.summary-metadata, true, '(d) SELECT 5, 1', 1",
    "parquet.summary.metadata.level, ALL, (d = 1) SELECT 5, 2"
  })
  void parquetsSummaryNamesOnlyTheFilesThatAreLeft(
      String setting, String value, String rows, int files) throws IOException {
    DB.run(
        "CREATE TABLE %s USING parquet PARTITIONED BY (d) LOCATION '%s' AS VALUES (1, 0), (2, 1) AS rows(k, d)"
            .formatted(t, path));
    DB.with(setting, value, () -> DB.run("INSERT OVERWRITE " + t + " PARTITION " + rows));
    try (ParquetFileReader summary =
        ParquetFileReader.open(new LocalInputFile(path.resolve("_metadata")))) {
      assertThat(summary.getRowGroups())
          .hasSize(files)
          .allMatch(group -> Files.exists(path.resolve(group.getPath())));
    }
  }

  @Test
  @Tag("slow") // Only the slow tests have spark-hadoop-cloud.
  void aCommittersReportAppearsOnlyOnceTheOldFilesAreGone() throws IOException {
    overwrite(OLD).partitionBy("d").orc(path.toString());
    Files.delete(path.resolve("_SUCCESS"));
    List<String> old = List.of(path.resolve("d=1").toFile().list());
    java.nio.file.Path reports = Sessions.scratch();
    List<Boolean> markedAtDeletion = new CopyOnWriteArrayList<>();
    Hooks.before =
        (call, file) -> {
          if (call.equals("delete") && old.contains(file.getName())) {
            markedAtDeletion.add(Files.exists(path.resolve("_SUCCESS")));
          }
        };
    DB.with(
        "spark.sql.sources.commitProtocolClass",
        "org.apache.spark.internal.io.cloud.PathOutputCommitProtocol",
        () ->
            overwrite(NEW)
                .option(
                    "mapreduce.outputcommitter.factory.scheme.file",
                    ManifestCommitterFactory.class.getName())
                .option("mapreduce.manifest.committer.summary.report.directory", reports.toString())
                .partitionBy("d")
                .orc(path.toString()));
    assertThat(markedAtDeletion).containsOnly(false);
    assertThat(path.resolve("_SUCCESS")).content().contains("ManifestCommitter", "d=2/part-");
    assertThat(reports).isDirectoryContaining("glob:**/summary-*.json");
    assertThat(path).isDirectoryNotContaining("glob:**/_report*");
  }

  /** Has another thread insert the row (9, 9) once an overwrite has listed the table's files. */
  private void insertDuringOverwrite() {
    Hooks.before =
        (call, file) -> {
          if (call.equals("delete") && file.getName().equals("_SUCCESS")) {
            Hooks.clear();
            CompletableFuture.runAsync(
                    () -> DB.run("INSERT INTO " + t + " VALUES (9, 9)"),
                    task -> new Thread(task).start())
                .join();
          }
        };
  }

  @Test
  void anInsertBesideSaveAsTableBelongsToTheOldTable() {
    DB.run("CREATE TABLE " + t + " USING parquet AS " + OLD);
    insertDuringOverwrite();
    assertThatThrownBy(() -> overwrite(FAILING).saveAsTable(t))
        .hasStackTraceContaining("DIVIDE_BY_ZERO");
    assertTableHolds(OLD + " UNION ALL SELECT 9, 9");

    insertDuringOverwrite();
    overwrite(NEW).format("orc").saveAsTable(t);
    assertTableHolds(NEW);
    assertThat(DB.table(t).storage().properties().keys().mkString()).doesNotContain("brigade");
  }

  @Test
  void aPathThatIsAFileIsKeptToo() throws IOException {
    Files.writeString(path, "old");
    assertThatThrownBy(() -> overwrite(FAILING).csv(path.toString()))
        .hasStackTraceContaining("DIVIDE_BY_ZERO");
    assertThat(path).hasContent("old");
    overwrite(NEW).json(path.toString());
    assertThat(DB.spark.read().json(path.toString()).count()).isEqualTo(4);
    assertThat(path.getParent().toFile().list()).containsExactly(t);
  }

  @ParameterizedTest
  @CsvSource({
    "static, rename .*/t\\d+/d=2.*",
    "static, ADD_PARTITION .*",
    "dynamic, rename .*/t\\d+/d=2.*",
    "dynamic, rename .*-replaced/.*"
  })
  void aTableKeepsItsRowsIfTheCommitFails(String mode, String call) {
    DB.run("CREATE TABLE " + t + " USING orc PARTITIONED BY (d) AS " + OLD);
    DB.with(
        "spark.sql.sources.partitionOverwriteMode",
        mode,
        () -> {
          Hooks.before =
              (name, file) -> {
                if ((name + " " + file).matches(call)) {
                  throw new IOException("Injected");
                }
              };
          assertThatThrownBy(() -> DB.run("INSERT OVERWRITE " + t + " " + NEW))
              .hasStackTraceContaining("Injected");
          Hooks.clear();
          assertTableHolds(OLD);
          DB.run("INSERT OVERWRITE " + t + " " + NEW);
        });
    assertTableHolds(mode.equals("static") ? NEW : NEW + " UNION ALL " + OLD + " WHERE id % 2 = 0");
    assertThat(DB.entries(t, "")).noneMatch(name -> name.startsWith("."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"static", "dynamic"})
  void aPartitionWithItsOwnLocationIsReplacedToo(String mode) {
    DB.run("CREATE TABLE " + t + " (k BIGINT, d INT) USING parquet PARTITIONED BY (d)");
    DB.run("ALTER TABLE " + t + " ADD PARTITION (d = 1) LOCATION '" + path + "'");
    DB.run("INSERT INTO " + t + " VALUES (1, 1)");
    DB.with(
        "spark.sql.sources.partitionOverwriteMode",
        mode,
        () -> {
          DB.refuses("INSERT OVERWRITE " + t + " " + FAILING, "DIVIDE_BY_ZERO");
          assertTableHolds("SELECT 1L AS k, 1 AS d");
          DB.run("INSERT OVERWRITE " + t + " " + NEW);
        });
    assertTableHolds(NEW);
  }

  @Test
  void anInvalidOptionCostsNoRow() {
    overwrite(OLD).csv(path.toString());
    assertThatThrownBy(() -> overwrite(NEW).option("compression", "none such").csv(path.toString()))
        .hasMessageContaining("CODEC_NOT_AVAILABLE");
    assertThat(DB.spark.read().csv(path.toString()).count()).isEqualTo(4);
  }

  @Test
  void aWriteThatSparkRefusesTouchesNoFile() throws IOException {
    overwrite(OLD).parquet(path.toString());
    Files.writeString(path.resolve("_SUCCESS"), "a report");
    Files.createDirectories(path.resolve("_temporary/0/another job"));
    List<String> before = tree(path);

    assertThatThrownBy(
            () -> overwrite(NEW).option("compression", "none such").parquet(path.toString()))
        .hasMessageContaining("CODEC_NOT_AVAILABLE");

    assertThat(tree(path)).isEqualTo(before);
    assertThat(path.resolve("_SUCCESS")).hasContent("a report");
  }

  @Test
  void aDynamicOverwriteReplacesUnderACommitterThatIsNoFileOutputCommitter() {
    overwrite(OLD).partitionBy("d").orc(path.toString());
    overwriteDynamicallyWithTheManifestCommitter();
  }

  private void overwriteDynamicallyWithTheManifestCommitter() {
    overwrite(NEW)
        .option("partitionOverwriteMode", "dynamic")
        .option(
            "mapreduce.outputcommitter.factory.scheme.file",
            ManifestCommitterFactory.class.getName())
        .partitionBy("d")
        .orc(path.toString());
    assertRows(
        DB.spark.read().orc(path.toString()), NEW + " UNION ALL " + OLD + " WHERE id % 2 = 0");
  }

  @Test
  @Tag("slow")
  void aDynamicOverwriteReplacesUnderTheProtocolForObjectStores() {
    overwrite(OLD).partitionBy("d").orc(path.toString());
    DB.with(
        "spark.sql.sources.commitProtocolClass",
        "org.apache.spark.internal.io.cloud.PathOutputCommitProtocol",
        this::overwriteDynamicallyWithTheManifestCommitter);
  }

  /** Writes straight into the table, as spark-hadoop-cloud did before 4.1.4. */
  public static class InPlace extends HadoopMapReduceCommitProtocol {
    private final String table;

    public InPlace(String jobId, String table, boolean dynamic) {
      super(jobId, table, dynamic);
      this.table = table;
    }

    @Override
    public OutputCommitter setupCommitter(TaskAttemptContext task) {
      return Warehouse.unchecked(() -> new FileOutputCommitter(new Path(table), task));
    }
  }

  @Test
  void aDynamicOverwriteRefusesAProtocolThatDoesNotStageItsFiles() {
    overwrite(OLD).partitionBy("d").orc(path.toString());
    DB.with(
        "spark.sql.sources.commitProtocolClass",
        InPlace.class.getName(),
        () ->
            assertThatThrownBy(this::overwriteDynamicallyWithTheManifestCommitter)
                .hasStackTraceContaining("The commit protocol does not write to"));
    assertRows(DB.spark.read().orc(path.toString()), OLD);
  }

  /** Commits a job by deleting its output. */
  public static class Losing extends FileOutputCommitter {
    public Losing(Path output, TaskAttemptContext task) throws IOException {
      super(output, task);
    }

    @Override
    public void commitJob(JobContext job) throws IOException {
      getOutputPath().getFileSystem(job.getConfiguration()).delete(getOutputPath(), true);
    }
  }

  @Test
  void aDynamicOverwriteKeepsThePartitionsIfTheCommitterLosesTheStagedFiles() {
    overwrite(OLD).partitionBy("d").orc(path.toString());
    assertThatThrownBy(
            () ->
                overwrite(NEW)
                    .option("partitionOverwriteMode", "dynamic")
                    .option("spark.sql.sources.outputCommitterClass", Losing.class.getName())
                    .partitionBy("d")
                    .orc(path.toString()))
        .hasStackTraceContaining("no partition was overwritten");
    assertRows(DB.spark.read().orc(path.toString()), OLD);
  }

  @ParameterizedTest
  @CsvSource({
    "USING parquet, parquet, , .snappy.parquet",
    "STORED AS TEXTFILE PARTITIONED BY (d), json, , .json",
    "USING csv PARTITIONED BY (d), hive, parquet, .snappy.parquet",
    "STORED AS ORC, hive, textfile, .c000"
  })
  void saveAsTableKeepsTheOldTableUntilTheNewIsWritten(
      String storage, String format, String fileFormat, String extension) {
    DB.run("CREATE TABLE " + t + " " + storage + " AS " + OLD);
    Function<String, DataFrameWriter<Row>> writer =
        query ->
            fileFormat == null
                ? overwrite(query).format(format)
                : overwrite(query).format(format).option("fileFormat", fileFormat);
    assertThatThrownBy(() -> writer.apply(FAILING).saveAsTable(t))
        .hasStackTraceContaining("DIVIDE_BY_ZERO");
    assertTableHolds(OLD);

    writer.apply(NEW).option("partitionOverwriteMode", "dynamic").partitionBy("d").saveAsTable(t);
    assertTableHolds(NEW);
    assertThat(DB.files(t, "")).containsExactly("d=1", "d=2");
    assertThat(DB.files(t, "d=1"))
        .isNotEmpty()
        .allMatch(name -> name.startsWith("part-") && name.endsWith(extension));
    assertThat(DB.table(t).tableType()).isEqualTo(CatalogTableType.MANAGED());
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "hive"})
  void saveAsTableSparesItsNewFilesWhereTheOldTableHadThemUnderAnotherName(String format)
      throws IOException {
    DB.run("CREATE TABLE " + t + " USING orc PARTITIONED BY (d) AS " + OLD);
    java.nio.file.Path elsewhere = Sessions.scratch().resolve("d=7");
    DB.run("ALTER TABLE " + t + " ADD PARTITION (d = 7) LOCATION '" + elsewhere + "'");
    DB.run("INSERT INTO " + t + " VALUES (7, 7)");
    Files.createSymbolicLink(path, java.nio.file.Path.of(DB.path(t, "").toUri()).getParent());
    overwrite(NEW)
        .format(format)
        .option("path", path.resolve(t).toString())
        .partitionBy("d")
        .saveAsTable(t);
    assertTableHolds(NEW);
    assertThat(DB.files(t, "")).containsExactly("d=1", "d=2");
    assertThat(elsewhere).doesNotExist();
  }

  @Test
  void saveAsTableSparesItsNewFilesInAPartitionOfTheOldTable() {
    DB.run("CREATE TABLE " + t + " USING orc PARTITIONED BY (d) AS " + OLD);
    DB.run("ALTER TABLE " + t + " ADD PARTITION (d = 2) LOCATION '" + path + "/d=2'");
    overwrite(NEW).option("path", path.toString()).partitionBy("d").saveAsTable(t);
    assertTableHolds(NEW);
  }

  @Test
  void saveAsTableDeletesNoFileThatStockSparkLeaves() throws IOException {
    java.nio.file.Path foreign =
        Files.writeString(Files.createDirectories(path.resolve("d=9")).resolve("data"), "9");
    DB.run("CREATE TABLE " + t + " USING orc AS " + OLD);
    java.nio.file.Path managed = java.nio.file.Path.of(DB.path(t, "").toUri());
    overwrite(NEW).format("hive").option("path", path.toString()).partitionBy("d").saveAsTable(t);
    assertTableHolds(NEW);
    assertThat(foreign).exists();

    overwrite(OLD).option("path", managed.toString()).saveAsTable(t);
    assertThatThrownBy(() -> overwrite(NEW).saveAsTable(t))
        .hasMessageContaining("LOCATION_ALREADY_EXISTS");
    assertTableHolds(OLD);
  }

  @ParameterizedTest
  @CsvSource({"'', true", "d=1, true", "d=0, true", "d=1, false"})
  void aLinkIsReplacedAndWhatItPointsToIsSpared(String link, boolean leadsSomewhere)
      throws IOException {
    java.nio.file.Path kept = Files.writeString(Sessions.scratch().resolve("kept"), "");
    Files.createDirectories(path.resolve(link).getParent());
    Files.createSymbolicLink(
        path.resolve(link), leadsSomewhere ? kept.getParent() : kept.resolveSibling("gone"));
    assertThatThrownBy(() -> overwrite(FAILING).partitionBy("d").orc(path.toString()))
        .hasStackTraceContaining("DIVIDE_BY_ZERO");
    assertThat(path.resolve(link)).isSymbolicLink();
    overwrite(NEW).partitionBy("d").orc(path.toString());
    assertRows(DB.spark.read().orc(path.toString()), NEW);
    assertThat(kept.getParent().toFile().list()).containsExactly("kept");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CLUSTERED BY (k) INTO 2 BUCKETS"})
  void aFileWithAColonIsReplacedToo(String buckets) throws IOException {
    DB.run("CREATE TABLE %s USING orc %s LOCATION '%s' AS %s".formatted(t, buckets, path, OLD));
    Files.writeString(path.resolve("log-10:30"), "");
    DB.run("INSERT OVERWRITE " + t + " " + NEW);
    assertTableHolds(NEW);
  }

  @Test
  void saveAsTableKeepsATableThatItMayNotDrop() {
    DB.run("CREATE TABLE " + t + " USING parquet AS " + OLD);
    Hooks.before =
        (call, file) -> {
          if (call.equals("DROP_TABLE")) {
            throw new IOException("Refused");
          }
        };
    assertThatThrownBy(() -> overwrite(NEW).saveAsTable(t)).hasStackTraceContaining("Refused");
    assertTableHolds(OLD);
    assertThat(DB.table(t).tableType()).isEqualTo(CatalogTableType.MANAGED());
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jdbc"})
  void saveAsTableKeepsTheOldTableIfTheSourceRefusesAType(String format) {
    DB.run("CREATE TABLE " + t + " USING parquet AS " + OLD);
    assertThatThrownBy(
            () -> overwrite("SELECT make_interval(1) AS i").format(format).saveAsTable(t))
        .hasMessageFindingMatch("UNSUPPORTED_DATA_TYPE|interval");
    assertTableHolds(OLD);
  }
}
