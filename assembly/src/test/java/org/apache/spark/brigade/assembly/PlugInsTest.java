package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PlugInsTest {
  @Test
  void icebergAndDeltaWorkBesideBucketedTables() throws Exception {
    Installation spark = new Installation(Build.BRIGADE, "plug-ins");
    List<String> jars =
        Build.list(Build.TARGET.resolve("plug-ins")).stream().map(Path::toString).toList();
    spark
        .set("spark.jars", String.join(",", jars))
        .set(
            "spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension")
        .set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .set("spark.databricks.delta.snapshotPartitions", 1)
        .set("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
        .set("spark.sql.catalog.iceberg.type", "hadoop")
        .set("spark.sql.catalog.iceberg.warehouse", spark.folder().resolve("iceberg"));
    Path script =
        Files.writeString(
            spark.folder().resolve("script.sql"),
            Files.readString(Transcript.SCRIPT) + Files.readString(Build.resource("plug-ins.sql")));

    Transcript transcript =
        new Transcript(spark.command("bin/spark-sql", "-f", script).succeed().output());

    assertThat(transcript.step("iceberg")).containsExactly("10\t45");
    assertThat(transcript.step("delta")).containsExactly("10\t945");
    assertThat(transcript.step("delta-statement"))
        .singleElement()
        .asString()
        .contains("CREATE TABLE AS SELECT");
    transcript.assertBucketingWorked();
  }
}
