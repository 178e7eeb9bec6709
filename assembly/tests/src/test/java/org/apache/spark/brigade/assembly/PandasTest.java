package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Arrow allocates its buffers through Netty's internals, and our Netty is later than Spark's. */
@Tag("slow")
class PandasTest {
  @Test
  void pandasUdfsAndArrowWorkOnABucketedTable() throws Exception {
    Installation spark =
        new Installation(Build.BRIGADE, "pandas")
            .set("spark.sql.execution.arrow.pyspark.enabled", true)
            .set("spark.sql.execution.arrow.pyspark.fallback.enabled", false);
    Path python = spark.folder().resolve("python");
    // PySpark 4.1 does not support pandas 3.
    new Command(spark.folder(), "micromamba", "create", "--yes", "--quiet", "--prefix", python)
        .arguments("--channel", "conda-forge", "pandas<3", "pyarrow")
        .succeed();
    Path file = spark.folder().resolve("report");

    spark
        .command("bin/spark-submit", Build.resource("pandas_job.py"), file)
        .environment("PYSPARK_PYTHON", python.resolve("bin/python"))
        .succeed();

    Transcript report = Transcript.read(file);
    assertThat(report.step("scalar")).containsExactly("4950000");
    assertThat(report.step("grouped")).containsExactly("{100: 1000}");
    assertThat(report.step("shuffled")).containsExactly("False");
    assertThat(report.step("arrow")).containsExactly("100000");
    assertThat(report.step("from-pandas")).containsExactly("200");
  }
}
