package org.apache.spark.brigade.upstream.queries;

import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Supplier;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.Utils;
import scala.jdk.javaapi.CollectionConverters;

/** Starts Spark for many small queries, and changes a session's settings for a while. */
final class Sessions {
  static final String BROADCAST_THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";
  static final String ADAPTIVE = "spark.sql.adaptive.enabled";
  static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";

  private Sessions() {}

  /** The warehouse is in the temporary folder, which Spark deletes at exit. */
  static SparkSession start() {
    // The golden files were recorded in this zone and locale.
    TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
    Locale.setDefault(Locale.US);
    String scratch = Utils.createTempDir().getPath();
    return SparkSession.builder()
        .master("local[2]")
        .enableHiveSupport()
        .config("spark.log.level", "OFF")
        .config(BROADCAST_THRESHOLD, -1)
        .config(SHUFFLE_PARTITIONS, 2)
        .config("spark.sql.codegen.fallback", false)
        .config("spark.sql.codegen.factoryMode", "CODEGEN_ONLY")
        .config("spark.sql.maxMetadataStringLength", 1000)
        .config("spark.sql.warehouse.dir", scratch + "/warehouse")
        .config("spark.hadoop.hadoop.tmp.dir", scratch + "/hadoop")
        .config("spark.hadoop.hive.exec.scratchdir", scratch + "/hive")
        .config(
            "spark.hadoop.javax.jdo.option.ConnectionURL",
            "jdbc:derby:memory:metastore;create=true")
        // The rest only saves time.
        .config("spark.hadoop.fs.file.impl", ForklessFileSystem.class.getName())
        .config("spark.sql.artifact.isolation.enabled", false)
        .config("spark.sql.codegen.cache.maxEntries", 2000)
        .config("spark.sql.ui.explainMode", "simple")
        .config("spark.sql.ui.retainedExecutions", 10)
        .config("spark.ui.retainedJobs", 50)
        .config("spark.ui.retainedStages", 50)
        .config("spark.broadcast.compress", false)
        .config("spark.buffer.pageSize", "1m")
        .config("spark.shuffle.checksum.enabled", false)
        .config("spark.shuffle.compress", false)
        .getOrCreate();
  }

  static <T> T withSettings(SparkSession spark, Map<String, String> settings, Supplier<T> body) {
    Map<String, String> before = CollectionConverters.asJava(spark.conf().getAll());
    settings.forEach(spark.conf()::set);
    try {
      return body.get();
    } finally {
      for (String key : settings.keySet()) {
        if (before.containsKey(key)) {
          spark.conf().set(key, before.get(key));
        } else {
          spark.conf().unset(key);
        }
      }
    }
  }
}
