package org.apache.spark.brigade.engine;

import java.io.File;
import java.nio.file.Path;
import java.util.Map;

/** Apache DataFusion Comet, a plug-in that runs Spark's operators in native code. */
public final class Comet {
  private Comet() {}

  /** The settings that load it into a local {@link Spark}. */
  public static Map<String, String> settings(Path jar, String offHeapSize) {
    return Map.of(
        "spark.driver.extraClassPath", Spark.classPath() + File.pathSeparator + jar,
        "spark.plugins", "org.apache.spark.CometPlugin",
        "spark.shuffle.manager", "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
        "spark.memory.offHeap.enabled", "true",
        "spark.memory.offHeap.size", offHeapSize);
  }
}
