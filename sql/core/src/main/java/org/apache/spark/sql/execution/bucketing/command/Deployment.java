package org.apache.spark.sql.execution.bucketing.command;

import com.google.common.base.Throwables;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.BucketSettings;
import org.apache.spark.sql.catalyst.bucketing.BuildInfo;

/** Shows which Spark this is, and makes sure that the executors run the same. */
public final class Deployment {
  private static final Set<SparkContext> VERIFIED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** A class of its own: a missing lambda would fail in a less telling way. */
  private record Probe() implements org.apache.spark.api.java.function.Function<Integer, String> {
    @Override
    public String call(Integer ignored) {
      return BuildInfo.identity();
    }
  }

  private Deployment() {}

  /** Adds the build to the UI's environment and to the event log. */
  public static void announce(SparkContext context) {
    BucketSettings.register();
    context.conf().set("spark.brigade.version", BuildInfo.identity());
    context.postEnvironmentUpdate();
  }

  /** Asks one executor for its build, before an application's first query runs a job. */
  public static void requireMatchingExecutors(SparkContext context) {
    if (context.isLocal() || VERIFIED.contains(context)) {
      return;
    }
    String executor;
    try {
      executor =
          "Brigade "
              + new JavaSparkContext(context)
                  .parallelize(List.of(0), 1)
                  .map(new Probe())
                  .collect()
                  .get(0);
    } catch (Exception e) {
      if (Throwables.getCausalChain(e).stream()
          .noneMatch(ClassNotFoundException.class::isInstance)) {
        throw e;
      }
      executor = "stock Spark";
    }
    if (!executor.equals("Brigade " + BuildInfo.identity())) {
      throw BucketError.BRIGADE_EXECUTOR_MISMATCH.failure(
          Map.of("driver", BuildInfo.identity(), "executor", executor));
    }
    VERIFIED.add(context);
  }
}
