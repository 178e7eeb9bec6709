package org.apache.spark.sql.catalyst.fixes;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.plans.physical.ShuffleSpec;
import org.apache.spark.sql.catalyst.plans.physical.ShuffleSpecCollection;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Chooses one member of a {@link ShuffleSpecCollection}, which stands for a plan that is
 * partitioned in several ways at once. The members can differ in their keys and in their number of
 * partitions, so all children of an operator must be held to the same one.
 */
public final class ShuffleSpecs {
  private ShuffleSpecs() {}

  /**
   * Returns the member of the best spec that has the most partitions, among those that suit every
   * child that the best spec suits. The other children are shuffled to it.
   */
  public static Option<ShuffleSpec> sharedMember(ShuffleSpec best, Seq<ShuffleSpec> children) {
    List<ShuffleSpec> staying =
        Interop.list(children).stream().filter(best::isCompatibleWith).toList();
    return Interop.option(
        members(best)
            .filter(
                member ->
                    staying.stream().allMatch(child -> compatibleMember(member, child).isDefined()))
            .max(Comparator.comparingInt(ShuffleSpec::numPartitions)));
  }

  /** Returns the member of a child's spec by which that child needs no shuffle. */
  public static Option<ShuffleSpec> compatibleMember(ShuffleSpec shared, ShuffleSpec child) {
    return Interop.option(members(child).filter(shared::isCompatibleWith).findFirst());
  }

  private static Stream<ShuffleSpec> members(ShuffleSpec spec) {
    return spec instanceof ShuffleSpecCollection collection
        ? Interop.list(collection.specs()).stream().flatMap(ShuffleSpecs::members)
        : Stream.of(spec);
  }
}
