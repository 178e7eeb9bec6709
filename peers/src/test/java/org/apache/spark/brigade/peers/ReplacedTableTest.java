package org.apache.spark.brigade.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hive 4 keeps its tables as external ones whose files go with them. */
@Tag("slow")
class ReplacedTableTest {
  private static final Pairs NEW_ROWS = Pairs.withValues(100, 220);
  private static final String PROGRAM =
      """
      from pyspark.sql import SparkSession
      rows = SparkSession.builder.enableHiveSupport().getOrCreate().sql("%s").toDF("k", "v")
      writer = rows.write.format("hive").option("fileFormat", "parquet").mode("overwrite")
      writer.bucketBy(2, "k").sortBy("k").saveAsTable("replaced")
      """
          .formatted(NEW_ROWS.sql());

  @Test
  void saveAsTableReplacesATableThatHiveMade() throws Exception {
    Hive hive = Peers.hive().onMapReduce();
    hive.run(Ddl.create("replaced", "PARTITIONED BY (d INT) " + Ddl.buckets(4), 2));
    hive.run("INSERT INTO replaced PARTITION (d = 1) " + Pairs.everyKey().sql());

    submit(PROGRAM);

    assertThat(StoredTables.get("replaced").getSd().getNumBuckets()).isEqualTo(2);
    assertThat(hive.rows("SELECT k, v FROM replaced"))
        .containsExactlyInAnyOrderElementsOf(NEW_ROWS.rows());
    assertThat(Peers.trino().rows("SELECT k, v FROM replaced WHERE k = 23"))
        .containsExactlyInAnyOrderElementsOf(NEW_ROWS.whereKey(k -> k == 23).rows());
  }

  private static void submit(String program) throws Exception {
    Path folder = Peers.emptyFolder("pyspark");
    List<String> command =
        new ArrayList<>(
            List.of(Peers.BRIGADE_HOME + "/bin/spark-submit", "--conf", "spark.ui.enabled=false"));
    Peers.hive4ClientSettings()
        .forEach((key, value) -> command.addAll(List.of("--conf", key + "=" + value)));
    command.add(Files.writeString(folder.resolve("program.py"), program).toString());
    Path log = folder.resolve("process.log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("SPARK_HOME", Peers.BRIGADE_HOME.toString());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    assertThat(process.waitFor()).as("exit code; see %s", log).isZero();
  }
}
