package org.apache.spark.sql.execution.bucketing.planner.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.OptimizeSkewedJoin;
import org.apache.spark.sql.execution.adaptive.ShufflePartitionsUtil;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/** A finished shuffle into buckets or slices, whose skewed partitions can be read by map task. */
record SkewedShuffle(ShuffleQueryStageExec stage) {
  static Optional<SkewedShuffle> of(SparkPlan plan) {
    return plan instanceof ShuffleQueryStageExec stage
            && stage.isMaterialized()
            && stage.mapStats().isDefined()
            && stage.shuffle().shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
            && (Boolean) plan.conf().getConf(SQLConf.SKEW_JOIN_ENABLED())
        ? Optional.of(new SkewedShuffle(stage))
        : Optional.empty();
  }

  long[] sizes() {
    return stage.mapStats().get().bytesByPartitionId();
  }

  /**
   * For each partition, the number of parts that {@code OptimizeSkewedJoin} would split it into.
   */
  int[] wantedPieces() {
    long[] sizes = sizes();
    long threshold = new OptimizeSkewedJoin(null).getSkewThreshold(Utils.median(sizes, false));
    long target =
        Math.max(
            (Long) stage.conf().getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES()),
            (long) Arrays.stream(sizes).filter(size -> size <= threshold).average().orElse(0));
    return IntStream.range(0, sizes.length)
        .map(i -> sizes[i] > threshold ? Math.max(1, split(i, target).size()) : 1)
        .toArray();
  }

  /** Reads each partition in so many pieces. Some are empty if it has too few map tasks. */
  SparkPlan read(List<Integer> pieces) {
    long[] sizes = sizes();
    int mappers = stage.shuffle().numMappers();
    List<ShufflePartitionSpec> specs = new ArrayList<>();
    for (int i = 0; i < sizes.length; i++) {
      int count = pieces.get(i);
      if (count == 1) {
        specs.add(CoalescedPartitionSpec.apply(i, i + 1, sizes[i]));
        continue;
      }
      List<PartialReducerPartitionSpec> parts = split(i, sizes[i] / count + 1);
      int from = 0;
      for (int piece = 1; piece <= count; piece++) {
        int passed = (int) ((long) piece * parts.size() / count);
        int to = piece == count ? mappers : passed == 0 ? 0 : parts.get(passed - 1).endMapIndex();
        specs.add(new PartialReducerPartitionSpec(i, from, to, sizes[i] / count));
        from = to;
      }
    }
    return new AQEShuffleReadExec(stage, Interop.seq(specs));
  }

  /** Empty if the partition cannot be split. */
  private List<PartialReducerPartitionSpec> split(int partition, long targetBytes) {
    double smallFactor =
        (Double)
            SQLConf.ADAPTIVE_REBALANCE_PARTITIONS_SMALL_PARTITION_FACTOR().defaultValue().get();
    return Interop.optional(
            ShufflePartitionsUtil.createSkewPartitionSpecs(
                stage.mapStats().get().shuffleId(), partition, targetBytes, smallFactor))
        .map(Interop::list)
        .orElse(List.of());
  }
}
