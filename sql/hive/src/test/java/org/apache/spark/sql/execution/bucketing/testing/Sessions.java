package org.apache.spark.sql.execution.bucketing.testing;

import java.nio.file.Path;
import org.apache.parquet.hadoop.ParquetOutputCommitter;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.apache.spark.util.Utils;

/** Starts Spark with Hive support, as small and quick as the tests allow. */
public final class Sessions {
  private static SparkSession shared;

  private Sessions() {}

  /** A new session on the one Spark of this JVM. Its tasks get a second attempt. */
  public static synchronized SparkSession create() {
    if (shared == null) {
      shared =
          builder(scratch(), "memory:metastore", "local[2,2]")
              // Sessions then share their compiled code.
              .config("spark.sql.artifact.isolation.enabled", false)
              .config("spark.sql.codegen.cache.maxEntries", 2000)
              // Buffers for tables of a few thousand rows.
              .config("spark.buffer.pageSize", "256k")
              .config("spark.unsafe.sorter.spill.read.ahead.enabled", false)
              .config("spark.sql.codegen.aggregate.fastHashMap.capacityBit", 10)
              .getOrCreate();
    }
    return shared.newSession();
  }

  public static SparkSession start(Path folder, String derby, String master) {
    return builder(folder, derby, master).getOrCreate();
  }

  private static SparkSession.Builder builder(Path folder, String derby, String master) {
    System.setProperty("derby.stream.error.file", folder.resolve("derby.log").toString());
    System.setProperty("derby.system.durability", "test");
    return SparkSession.builder()
        .master(master)
        .enableHiveSupport()
        .config("spark.ui.enabled", false)
        .config("spark.ui.retainedJobs", 50)
        .config("spark.ui.retainedStages", 50)
        .config("spark.sql.ui.retainedExecutions", 10)
        .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
        .config("spark.sql.shuffle.partitions", 5)
        .config("spark.sql.autoBroadcastJoinThreshold", -1)
        .config("spark.sql.codegen.fallback", false)
        .config("spark.sql.maxMetadataStringLength", 1000)
        // Spark would take the cloud committers, which only the tests on S3 have a use for.
        .config(
            "spark.sql.sources.commitProtocolClass",
            SQLHadoopMapReduceCommitProtocol.class.getName())
        .config("spark.sql.parquet.output.committer.class", ParquetOutputCommitter.class.getName())
        .config("spark.hadoop.fs.s3a.committer.name", "file")
        .config("spark.hadoop.fs.file.impl", TestFileSystem.Local.class.getName())
        .config("spark.hadoop.hive.metastore.pre.event.listeners", HookedMetastore.class.getName())
        .config(
            "spark.hadoop.hive.metastore.event.listeners", HookedMetastore.Inserts.class.getName())
        .config("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
        .config("spark.hadoop.hive.exec.scratchdir", folder.resolve("scratch").toString())
        .config(
            "spark.hadoop.javax.jdo.option.ConnectionURL", "jdbc:derby:" + derby + ";create=true");
  }

  public static Path scratch() {
    return Utils.createTempDir().toPath();
  }
}
