package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.brigade.assembly.job.SlicesJob;
import org.apache.spark.brigade.assembly.job.YarnJob;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class YarnTest {
  private static final String ARCHIVE = "hdfs:///brigade.zip";

  private static MiniHadoop hadoop;

  @BeforeAll
  static void startClusterAndUploadArchive() throws Exception {
    Installation spark = new Installation(Build.BRIGADE, "archive");
    spark.command("sbin/make-brigade-yarn-archive.sh", "brigade.zip").succeed();
    hadoop = new MiniHadoop();
    hadoop
        .fileSystem()
        .moveFromLocalFile(
            hadoopPath(spark.folder().resolve("brigade.zip").toString()), hadoopPath(ARCHIVE));
  }

  @AfterAll
  static void stopCluster() {
    hadoop.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"client", "cluster"})
  void joinsUnequalCountsOnHdfsWithoutShuffle(String mode) throws Exception {
    String warehouse = "hdfs:///warehouse-" + mode;
    Installation spark = onYarn("yarn-" + mode, mode, warehouse);
    Path file = spark.folder().resolve("report");

    spark
        .submit(YarnJob.class, Transcript.SCRIPT, file)
        .environment("HADOOP_CONF_DIR", hadoop.confFolder())
        .succeed();

    Transcript report = Transcript.read(file);
    assertThat(report.step("executors")).containsExactly("2");
    assertThat(report.step("joined-rows")).containsExactly("200");
    assertThat(report.step("shuffle-bytes")).containsExactly("0");
    assertThat(report.step("preferred-hosts")).containsOnly("[" + Loopback.HOST + "]");
    assertThat(hadoop.fileSystem().globStatus(hadoopPath(warehouse + "/orders/[0-9]*")))
        .extracting(status -> status.getPath().getName().substring(0, 9))
        .containsExactly("000000_0_", "000001_0_");
    report.assertBucketingWorked();
  }

  @Test
  void joinsAndWritesInSlicesThoughAnExecutorIsLost() throws Exception {
    String warehouse = "hdfs:///warehouse-slices";
    Installation spark =
        onYarn("yarn-slices", "client", warehouse)
            .set("spark.executor.cores", 4)
            .set("spark.network.crypto.cipher", "AES/GCM/NoPadding")
            .set("spark.network.crypto.authEngineVersion", 2)
            .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    Path file = spark.folder().resolve("report");
    spark
        .submit(SlicesJob.class, file, spark.folder().resolve("lost"))
        .environment("HADOOP_CONF_DIR", hadoop.confFolder())
        .succeed();

    Transcript report = Transcript.read(file);
    assertThat(report.step("lost-executors")).containsExactly("2");
    assertThat(String.join("\n", report.step("plan"))).contains("Slices: ", "RepeatPartitions");
    assertThat(report.step("joined")).isEqualTo(report.step("expected"));
    assertThat(report.step("written")).isEqualTo(report.step("expected"));
    assertThat(report.step("check")).singleElement().asString().contains("true");
    assertThat(hadoop.fileSystem().globStatus(hadoopPath(warehouse + "/totals/[0-9]*"))).hasSize(2);
  }

  private static Installation onYarn(String name, String mode, String warehouse) throws Exception {
    Installation spark =
        new Installation(Build.BRIGADE, name)
            .set("spark.master", "yarn")
            .set("spark.submit.deployMode", mode)
            .set("spark.yarn.archive", ARCHIVE)
            .set("spark.yarn.maxAppAttempts", 1)
            .set("spark.authenticate", true)
            .set("spark.network.crypto.enabled", true)
            .set("spark.sql.warehouse.dir", warehouse)
            .set("spark.driver.memory", "700m")
            .set("spark.executor.memory", "512m")
            .set("spark.executor.instances", 2)
            .set("spark.scheduler.minRegisteredResourcesRatio", 1)
            .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "3min")
            .set("spark.locality.wait", 0);
    for (String prefix : List.of("spark.yarn.appMasterEnv.", "spark.executorEnv.")) {
      spark
          .set(prefix + "SPARK_LOCAL_IP", Loopback.HOST)
          .set(prefix + "JAVA_HOME", System.getProperty("java.home"))
          .set(prefix + "JAVA_TOOL_OPTIONS", Installation.JVM_OPTIONS);
    }
    return spark;
  }

  private static org.apache.hadoop.fs.Path hadoopPath(String path) {
    return new org.apache.hadoop.fs.Path(path);
  }
}
