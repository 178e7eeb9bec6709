package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.sql.catalyst.bucketing.BucketDistribution;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.bucketing.Slicing;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.operator.BucketUnionExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.bucketing.write.ArrangeBucketsExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ValidateRequirements;

/**
 * Where an aggregate or a window shuffles its input, and a join or a write above it then shuffles
 * the result into buckets of the same keys, the first shuffle goes to those buckets:
 *
 * <pre>
 * Exchange, to 8 buckets of k
 * +- Aggregate by k              =&gt;   Aggregate by k
 *    +- Exchange, by k                +- Exchange, to 8 buckets of k
 * </pre>
 *
 * A large input keeps both if the buckets would leave cores idle, or a native engine could run the
 * operator. So does a join with a hot key, which reads the second shuffle in several tasks.
 */
public final class ShuffleStraightToBuckets extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.exists(
            node ->
                node instanceof ArrangeBucketsExec
                    || AlignedJoins.isAligned(node)
                    || node instanceof BucketUnionExec)
        ? Plans.transformUp(plan, ShuffleStraightToBuckets::below)
        : plan;
  }

  private static SparkPlan below(SparkPlan operator) {
    List<SparkPlan> children = new ArrayList<>(Plans.children(operator));
    List<Distribution> required =
        AlignedJoins.isAligned(operator)
            ? Interop.list(AlignedJoins.distributions(operator))
            : Plans.requiredDistributions(operator);
    for (int i = 0; i < children.size(); i++) {
      if (required.get(i) instanceof BucketDistribution buckets) {
        children.set(i, withOneShuffle(children.get(i), buckets.placement()));
      }
    }
    return Plans.withChildren(operator, children);
  }

  private static SparkPlan withOneShuffle(SparkPlan input, Placement wanted) {
    if (input instanceof SortExec sort && !sort.global()) {
      return input.mapChildren(child -> withOneShuffle(child, wanted));
    }
    if (!(input instanceof ShuffleExchangeExec second
        && second.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
        && wanted.isGuaranteedBy(second.outputPartitioning())
        && second.child().outputPartitioning() instanceof HashPartitioning first
        && suits(wanted, second.child()))) {
      return input;
    }
    return redirect(second.child(), wanted, Interop.list(first.expressions()))
        .filter(once -> wanted.isGuaranteedBy(once.outputPartitioning()))
        .filter(ValidateRequirements::validate)
        .orElse(input);
  }

  private static boolean suits(Placement wanted, SparkPlan input) {
    Slicing slicing = wanted.slicing();
    if (slicing != null && slicing.slices().all().stream().anyMatch(slice -> slice.pieces() > 1)) {
      return false;
    }
    // The buckets of a write may part keys that are equal for the operator, such as 0.0 and -0.0.
    if (!wanted.keys().stream()
        .allMatch(key -> KeyTypes.keepsEqualKeysTogether(wanted.scheme().hash(), key.dataType()))) {
      return false;
    }
    return PlanSizes.bytes(input).orElse(Double.MAX_VALUE) < CountChooser.SMALL_BYTES
        || (wanted.tasks() >= Capacity.of(input.session()).cores()
            && !NativeEngines.areLoadedFor(input));
  }

  /**
   * Empty unless the plan's rows come from one shuffle by the placement's keys, and by no others.
   *
   * @param names that shuffle's keys, as the placement calls them
   */
  private static Optional<SparkPlan> redirect(
      SparkPlan plan, Placement wanted, List<Expression> names) {
    if (plan instanceof ShuffleExchangeExec first
        && first.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
        && first.outputPartitioning() instanceof HashPartitioning by) {
      return rename(wanted.partitioning(), names, Interop.list(by.expressions()))
          .map(buckets -> Plans.withPartitioning(first, buckets));
    }
    boolean keepsRows =
        plan instanceof ProjectExec
            || plan instanceof BaseAggregateExec
            || KeyTracer.keepsPartitions(plan);
    return keepsRows
        ? redirect(plan.children().head(), wanted, names)
            .map(child -> Plans.withChildren(plan, List.of(child)))
        : Optional.empty();
  }

  private static Optional<Partitioning> rename(
      Partitioning buckets, List<Expression> from, List<Expression> to) {
    Expression whole = (Expression) buckets;
    List<Expression> keys = Interop.list(whole.children());
    boolean areSameKeys =
        keys.stream().allMatch(key -> Trees.indexOf(from, key).isPresent())
            && from.stream().allMatch(key -> Trees.indexOf(keys, key).isPresent());
    return areSameKeys
        ? Optional.of(
            (Partitioning) whole.mapChildren(key -> to.get(Trees.indexOf(from, key).orElseThrow())))
        : Optional.empty();
  }
}
