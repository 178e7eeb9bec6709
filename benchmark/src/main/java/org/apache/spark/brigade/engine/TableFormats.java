package org.apache.spark.brigade.engine;

import java.io.File;
import java.nio.file.Path;
import java.util.Map;

/** The settings that load Iceberg or Delta Lake into a local {@link Spark}. */
public final class TableFormats {
  private TableFormats() {}

  public static Map<String, String> iceberg(Path jar, Path warehouse) {
    return Map.of(
        "spark.driver.extraClassPath", Spark.classPath() + File.pathSeparator + jar,
        "spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog", "org.apache.iceberg.spark.SparkSessionCatalog",
        "spark.sql.catalog.spark_catalog.type", "hadoop",
        "spark.sql.catalog.spark_catalog.warehouse", warehouse.toString(),
        "spark.sql.iceberg.planning.preserve-data-grouping", "true",
        "spark.sql.sources.v2.bucketing.shuffle.enabled", "true");
  }

  public static Map<String, String> delta(Path jars) {
    return Map.of(
        "spark.driver.extraClassPath", Spark.classPath() + File.pathSeparator + jars.resolve("*"),
        "spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        // Its default of 50 tasks to read the log suits a cluster.
        "spark.databricks.delta.snapshotPartitions", "1");
  }
}
