package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ShellsTest {
  @Test
  void versionNamesBrigadeAndSpark() throws Exception {
    String banner =
        new Installation(Build.BRIGADE, "version")
            .command("bin/spark-submit", "--version")
            .succeed()
            .errors();
    assertThat(banner)
        .containsPattern("Brigade " + Build.VERSION + " \\(git revision [0-9a-f]{12}")
        .contains("version " + Build.SPARK_VERSION);
  }

  @Test
  void sparkShellWritesBuckets() throws Exception {
    Installation spark =
        new Installation(Build.BRIGADE, "spark-shell")
            .set("spark.sql.catalogImplementation", "in-memory");
    String program =
        """
        spark.range(0, 100, 1, 2).map(_ + 1).write.bucketBy(4, "value").saveAsTable("numbers")
        println("files=" + spark.table("numbers").inputFiles.length)
        """;
    assertThat(spark.command("bin/spark-shell").input(program).succeed().output())
        .contains("files=4");
  }

  @Test
  void pysparkRunsTheScriptAndPythonWorkers() throws Exception {
    Installation spark = new Installation(Build.BRIGADE, "pyspark");
    Path events = Files.createDirectory(spark.folder().resolve("events"));
    spark
        .set("spark.eventLog.enabled", true)
        .set("spark.eventLog.dir", events)
        .set("spark.hadoop.javax.jdo.option.ConnectionURL", "jdbc:derby:metastore;create=true");
    Path transcript = spark.folder().resolve("transcript");
    String program =
        """
        import os, pathlib
        script = pathlib.Path(os.environ["SCRIPT"]).read_text().splitlines()
        rows = [row for line in script for row in spark.sql(line.rstrip(";")).collect()]
        rows += [("step", "python"), (spark.table("orders").rdd.map(lambda row: row.id).sum(),)]
        from pyspark.sql.functions import udf
        doubled = spark.table("orders").withColumn("twice", udf(lambda id: 2 * id, "long")("id"))
        groups = doubled.groupBy("id").max("twice")
        plan = groups._jdf.queryExecution().executedPlan().toString()
        rows += [("step", "udf"), (sum(row[1] for row in groups.collect()), "Exchange" in plan)]
        from pyspark.sql.functions import expr
        source = spark.range(4, 6).selectExpr("id AS k")
        source.mergeInto("stock", expr("id = k")).whenMatched().delete().merge()
        spark.sql("SELECT 7 AS amount, 9 AS id").writeTo("stock").append()
        rows += [("step", "frames"), spark.sql("SELECT count(*), sum(amount) FROM stock").first()]
        show = lambda value: str(value).lower() if isinstance(value, bool) else str(value)
        text = "\\n".join("\\t".join(map(show, row)) for row in rows)
        pathlib.Path(os.environ["TRANSCRIPT"]).write_text(text)
        """;
    Command.Result result =
        spark
            .command("bin/pyspark")
            .environment("PYSPARK_DRIVER_PYTHON_OPTS", "-i")
            .environment("SCRIPT", Transcript.SCRIPT)
            .environment("TRANSCRIPT", transcript)
            .input(program)
            .succeed();

    assertThat(result.errors()).doesNotContain("Traceback");
    assertThat(Transcript.read(transcript).step("python")).containsExactly("4950");
    assertThat(Transcript.read(transcript).step("udf")).containsExactly("9900\tfalse");
    assertThat(Transcript.read(transcript).step("frames")).containsExactly("4\t40");
    Transcript.read(transcript).assertBucketingWorked();
    assertAdviserReads(spark, events);
  }

  /** The adviser needs a log and its metastore, which would take a JVM of their own to make. */
  private static void assertAdviserReads(Installation spark, Path events) throws Exception {
    Path page = spark.folder().resolve("bucket-advice.html");

    assertThat(spark.command("bin/brigade-advise", events).succeed().errors())
        .contains("Reading 1 event log", "Wrote " + page)
        .doesNotContain("as far as it goes", "The catalog lacks");

    assertThat(page)
        .content()
        .contains("default.orders", "already has the layout hive1(id) into 2");
    assertThat(Build.list(events)).as("the logs, without one of the adviser's own").hasSize(1);
  }
}
