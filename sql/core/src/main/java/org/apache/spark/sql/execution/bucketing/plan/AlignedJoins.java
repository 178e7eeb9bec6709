package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.BucketDistribution;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import scala.collection.immutable.Seq;

/** Joins whose sides are to meet in buckets, and what {@code EnsureRequirements} owes them. */
public final class AlignedJoins {
  private static final TreeNodeTag<Terms> TERMS = new TreeNodeTag<>("alignedJoin");

  private record Terms(List<Distribution> distributions, double sizeRatio) {}

  private AlignedJoins() {}

  public static boolean isAligned(SparkPlan plan) {
    return plan.getTagValue(TERMS).isDefined()
        && !(plan instanceof ShuffledJoin join && join.isSkewJoin());
  }

  /** Stands in for the join's own requirement, under which Spark would shuffle on all its keys. */
  public static Seq<Distribution> distributions(SparkPlan join) {
    return Interop.seq(join.getTagValue(TERMS).get().distributions);
  }

  /** The bytes of the left side over those of the right. */
  static double sizeRatio(SparkPlan join) {
    return join.getTagValue(TERMS).get().sizeRatio;
  }

  static SparkPlan of(SparkPlan join, List<SparkPlan> children, List<Placement> placements) {
    double left = PlanSizes.bytes(children.get(0)).orElse(Double.MAX_VALUE);
    double right = PlanSizes.bytes(children.get(1)).orElse(Double.MAX_VALUE);
    SparkPlan aligned = Trees.withChildren(join, children);
    if (aligned instanceof SortMergeJoinExec merge) {
      aligned = Trees.inPlaceOf(join, withSortedKeysFirst(merge, left >= right ? 0 : 1));
    }
    aligned.setTagValue(
        TERMS,
        new Terms(
            placements.stream().<Distribution>map(BucketDistribution::new).toList(),
            (left + 1) / (right + 1)));
    return aligned;
  }

  /**
   * For each child, the expressions on which rows that meet are equal or both NULL. Spark spells
   * {@code a <=> b} as two keys, {@code coalesce(a, default)} and {@code isnull(a)}; these add a.
   */
  static List<List<Expression>> equalKeys(SparkPlan join) {
    List<Expression> left = clustering(join, 0);
    List<Expression> right = clustering(join, 1);
    int given = left.size();
    for (int i = 0; i < given; i++) {
      if (left.get(i) instanceof IsNull a && right.get(i) instanceof IsNull b) {
        for (int j = 0; j < given; j++) {
          if (coalesces(left.get(j), a.child()) && coalesces(right.get(j), b.child())) {
            left.add(a.child());
            right.add(b.child());
          }
        }
      }
    }
    return List.of(left, right);
  }

  private static List<Expression> clustering(SparkPlan join, int side) {
    Distribution required = join.requiredChildDistribution().apply(side);
    return new ArrayList<>(Interop.list(((ClusteredDistribution) required).clustering()));
  }

  private static boolean coalesces(Expression key, Expression value) {
    return key instanceof Coalesce coalesce && coalesce.children().head().semanticEquals(value);
  }

  /** Follows the order of the larger side, or else of the other. */
  private static SortMergeJoinExec withSortedKeysFirst(SortMergeJoinExec join, int larger) {
    List<List<Expression>> keys =
        List.of(Interop.list(join.leftKeys()), Interop.list(join.rightKeys()));
    List<Integer> ofLarger = sortedKeys(join.children().apply(larger), keys.get(larger));
    List<Integer> ofSmaller = sortedKeys(join.children().apply(1 - larger), keys.get(1 - larger));
    boolean extendsLarger =
        ofSmaller.size() > ofLarger.size()
            && ofSmaller.subList(0, ofLarger.size()).equals(ofLarger);
    Set<Integer> order = new LinkedHashSet<>(extendsLarger ? ofSmaller : ofLarger);
    IntStream.range(0, keys.get(0).size()).forEach(order::add);
    return new SortMergeJoinExec(
        Interop.seq(order.stream().map(keys.get(0)::get).toList()),
        Interop.seq(order.stream().map(keys.get(1)::get).toList()),
        join.joinType(),
        join.condition(),
        join.left(),
        join.right(),
        join.isSkewJoin());
  }

  private static List<Integer> sortedKeys(SparkPlan side, List<Expression> keys) {
    List<Integer> positions = new ArrayList<>();
    for (SortOrder order : Interop.list(side.outputOrdering())) {
      OptionalInt position =
          IntStream.range(0, keys.size())
              .filter(i -> !positions.contains(i) && order.satisfies(Trees.ascending(keys.get(i))))
              .findFirst();
      if (position.isEmpty()) {
        break;
      }
      positions.add(position.getAsInt());
    }
    return positions;
  }
}
