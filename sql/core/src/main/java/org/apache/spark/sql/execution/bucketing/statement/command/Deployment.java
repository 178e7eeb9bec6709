package org.apache.spark.sql.execution.bucketing.statement.command;

import com.google.common.base.Throwables;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.BucketSettings;
import org.apache.spark.sql.catalyst.bucketing.BuildInfo;
import scala.Function2;
import scala.reflect.ClassTag$;

/** Shows which Spark this is, and makes sure that the executors run the same. */
public final class Deployment {
  private static final Set<SparkContext> VERIFIED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** A class of its own: a missing lambda would fail in a less telling way. */
  private record Probe()
      implements Function2<TaskContext, scala.collection.Iterator<Integer>, String>, Serializable {
    @Override
    public String apply(TaskContext task, scala.collection.Iterator<Integer> ignored) {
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
      RDD<Integer> oneTask = new JavaSparkContext(context).parallelize(List.of(0), 1).rdd();
      String[] builds =
          (String[])
              context.runJob(oneTask, new Probe(), ClassTag$.MODULE$.<String>apply(String.class));
      executor = "Brigade " + builds[0];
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
