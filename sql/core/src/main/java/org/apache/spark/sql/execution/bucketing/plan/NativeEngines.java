package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.brigade.StageInput;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Plug-ins such as Comet run Spark's operators in a native engine, but not above our scans. A stage
 * that runs in buckets does without them, which pays only if that spares it every shuffle, and if
 * filters or joins would not have made those small.
 */
final class NativeEngines {
  static final String REASON =
      "a plug-in can run the stage natively, and buckets would spare too little of its shuffle";

  private NativeEngines() {}

  /** Such plug-ins are known by the columnar rules with which they replace operators. */
  static boolean areLoadedFor(SparkPlan plan) {
    return plan.session().sessionState().columnarRules().nonEmpty();
  }

  static boolean areFasterWith(KeyPath path, BucketKeys keys) {
    List<StageInput> inputs = path.inputs(keys);
    double filtered =
        inputs.stream()
            .mapToDouble(
                input ->
                    input.bytes()
                        * (input instanceof StageInput.Files files ? files.selectivity() : 1))
            .sum();
    double bytes = StageInput.bytes(inputs);
    return bytes >= CountChooser.SMALL_BYTES
        && (inputs.stream().anyMatch(StageInput.Unpartitioned.class::isInstance)
            || filtered < bytes / 2
            || isOneTableWithBroadcasts(path));
  }

  /** The engine would lose the joins, and what they leave to shuffle is seldom much. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isOneTableWithBroadcasts(KeyPath path) {
    List<SourcePath> tables = path.sources().toList();
    return tables.size() == 1
        && Trees.collect(path.plan(), BroadcastHashJoinExec.class).stream()
            .anyMatch(join -> join.streamedPlan().exists(node -> node == tables.get(0).plan()));
  }
}
