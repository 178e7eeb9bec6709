package org.apache.spark.sql.execution.bucketing.write;

import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.io.storage.PublishErrors;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;

/**
 * Refuses a write to a bucketed table that a plug-in has taken over. Its writer would use no
 * journal, and would put files of another hash under our label.
 */
public final class ReplacedWrites {
  private ReplacedWrites() {}

  /** Throws if a plug-in has replaced a bucketed insert before our optimizer rule runs. */
  static void requireUnbucketed(V1WriteCommand command) {
    if (!(command instanceof InsertIntoHadoopFsRelationCommand || command instanceof SerDeInsert)
        && command.bucketSpec().isDefined()) {
      throw refusal("a bucketed table", ((LogicalPlan) command).nodeName());
    }
  }

  /**
   * Throws if the columnar rules have replaced a bucketed insert. This comes before their command
   * can delete anything.
   */
  public static SparkPlan requireKept(SparkPlan before, SparkPlan after) {
    Optional<V1WriteCommand> ours = bucketedInsert(before);
    if (ours.isPresent()
        && !after.exists(
            node ->
                bucketedInsert(node)
                    .filter(c -> c.getClass() == ours.get().getClass())
                    .isPresent())) {
      throw refusal(
          ((ArrangeBuckets) ours.get().query()).intent().destination().root(), after.nodeName());
    }
    return after;
  }

  /** Throws if anything but {@link BucketedInsert} executes the arranged rows. */
  static void requireRunning(WriteIntent intent) {
    if (!intent.running().get()) {
      throw refusal(intent.destination().root(), "its own");
    }
  }

  /**
   * Throws if the insert of a rewrite has been replaced. A plug-in would run it as an append, and
   * duplicate the rows.
   */
  static void requireRewrite(LogicalPlan optimized, Path root) {
    if (!(optimized instanceof V1WriteCommand command
        && BucketedInsert.handles(command)
        && BucketedInsert.intent(command).member().isPresent())) {
      throw refusal(root, optimized.nodeName());
    }
  }

  /** Throws if an analyzer rule has replaced an insert. */
  static void requireStockInsert(LogicalPlan analyzed, Path root) {
    if (!(analyzed instanceof InsertIntoHadoopFsRelationCommand
        || analyzed instanceof SerDeInsert)) {
      throw refusal(root, analyzed.nodeName());
    }
  }

  private static Optional<V1WriteCommand> bucketedInsert(SparkPlan plan) {
    return plan instanceof DataWritingCommandExec exec
            && exec.cmd() instanceof V1WriteCommand command
            && BucketedInsert.handles(command)
        ? Optional.of(command)
        : Optional.empty();
  }

  private static RuntimeException refusal(Object table, String replacement) {
    return PublishErrors.unsupported(
        table,
        "a plug-in has replaced Spark's write with "
            + replacement
            + ". Switch off the plug-in's writes for this statement");
  }
}
