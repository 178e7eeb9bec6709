package org.apache.spark.sql.execution.bucketing.hooks;

import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.exec.slice.SliceShuffles;
import org.apache.spark.sql.execution.bucketing.planner.plan.FullJoins;
import org.apache.spark.sql.execution.bucketing.planner.plan.KeptColumns;
import org.apache.spark.sql.execution.bucketing.spark.Causes;
import org.apache.spark.sql.execution.bucketing.statement.command.Deployment;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.Option;
import scala.collection.immutable.Seq;

/** Where Spark's physical operators call Brigade. */
public final class OperatorHooks {
  private OperatorHooks() {}

  /** Returns the buckets that an expand or a Python UDF passes on. */
  public static Partitioning keptPartitioning(SparkPlan plan) {
    return KeptColumns.partitioning(plan);
  }

  /** Returns the order that an expand or a Python UDF passes on. */
  public static Seq<SortOrder> keptOrdering(SparkPlan plan) {
    return KeptColumns.ordering(plan);
  }

  /** Returns the partitioning of a full outer join, which is known if it runs in buckets. */
  public static Partitioning fullJoinPartitioning(SparkPlan join) {
    return FullJoins.partitioning(join);
  }

  /** Returns the order of a full outer join that runs in buckets. */
  public static Seq<SortOrder> fullJoinOrdering(SortMergeJoinExec join) {
    return FullJoins.ordering(join);
  }

  /** Turns a partitioning into slices of buckets into one that Spark's shuffle knows. */
  public static Partitioning resolveSlices(
      Partitioning wanted, RDD<InternalRow> rows, SparkPlan input) {
    return SliceShuffles.resolve(wanted, rows, input);
  }

  /** Returns what EXPLAIN prints about why an exchange or a sort is needed. */
  public static Option<String> causeOf(SparkPlan node) {
    return Causes.of(node);
  }

  /** Shows the build of Brigade in the web UI and the event log. */
  public static void announceBuild(SparkContext context) {
    Deployment.announce(context);
  }

  /** Fails an application's first query if its executors run another build. */
  public static void requireMatchingExecutors(SparkContext context) {
    Deployment.requireMatchingExecutors(context);
  }
}
