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
    Transcript transcript = run(spark, "plug-ins.sql");

    assertThat(transcript.step("iceberg")).containsExactly("10\t45");
    assertThat(transcript.step("delta")).containsExactly("10\t945");
    assertThat(transcript.step("delta-statement"))
        .singleElement()
        .asString()
        .contains("CREATE TABLE AS SELECT");
    assertThat(transcript.step("their-changed")).containsExactly("5\t16\t402");
    assertThat(transcript.step("large-iceberg")).containsExactly("4000\t39198000");
    assertThat(transcript.step("large-iceberg-plan"))
        .filteredOn(line -> line.contains("Exchange"))
        .singleElement()
        .asString()
        .contains("keygroupedpartitioning");
    transcript.assertBucketingWorked();
  }

  @Test
  void cometRunsTheStagesThatBucketsWouldNotSpareAShuffle() throws Exception {
    Installation spark =
        new Installation(Build.BRIGADE, "comet")
            .set("spark.driver.extraClassPath", Build.list(Build.TARGET.resolve("comet")).get(0))
            .set("spark.plugins", "org.apache.spark.CometPlugin")
            .set(
                "spark.shuffle.manager",
                "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
            .set("spark.memory.offHeap.enabled", true)
            .set("spark.memory.offHeap.size", "512m");
    Transcript transcript = run(spark, "comet.sql");

    assertThat(transcript.step("unbucketed-side")).containsExactly("100\t4950");
    assertThat(String.join("\n", transcript.step("unbucketed-side-plan")))
        .contains("CometSortMergeJoin");
    assertThat(transcript.step("broadcast")).containsExactly("17\t425");
    assertThat(transcript.step("broadcast-and-aggregate")).containsExactly("50");
    assertThat(String.join("\n", transcript.step("broadcast-and-aggregate-plan")))
        .contains("CometBroadcastHashJoin");
    assertThat(transcript.step("two-tables")).containsExactly("50\t1225");
    assertThat(String.join("\n", transcript.step("two-tables-plan"))).contains("BucketedScan");
    assertThat(transcript.step("two-tables-filtered")).containsExactly("17\t425");
    assertThat(String.join("\n", transcript.step("two-tables-filtered-plan")))
        .contains("CometBroadcastHashJoin", "CometSortMergeJoin");
    transcript.assertBucketingWorked();
  }

  /** Runs the script that every front end runs, and then another. */
  private static Transcript run(Installation spark, String resource) throws Exception {
    Path script =
        Files.writeString(
            spark.folder().resolve("script.sql"),
            Files.readString(Transcript.SCRIPT) + Files.readString(Build.resource(resource)));
    return new Transcript(spark.command("bin/spark-sql", "-f", script).succeed().output());
  }
}
