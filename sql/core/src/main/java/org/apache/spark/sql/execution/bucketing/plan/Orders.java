package org.apache.spark.sql.execution.bucketing.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import scala.collection.immutable.Seq;

/** Questions about sort orders. */
public final class Orders {
  private Orders() {}

  /** How many of the wanted columns, from the first, the plan is already sorted by. */
  public static int sortedPrefix(SparkPlan plan, Seq<SortOrder> wanted) {
    Seq<SortOrder> actual = plan.outputOrdering();
    int length = 0;
    while (length < Math.min(actual.size(), wanted.size())
        && actual.apply(length).satisfies(wanted.apply(length))) {
      length++;
    }
    return length;
  }

  /** Whether rows that are equal in these keys follow one another. */
  static boolean groups(SparkPlan plan, List<? extends Expression> keys) {
    List<SortOrder> actual = Plans.ordering(plan);
    Set<Integer> covered = new HashSet<>();
    for (SortOrder order : actual) {
      List<Integer> same =
          IntStream.range(0, keys.size())
              .filter(i -> Trees.indexOf(Interop.list(order.children()), keys.get(i)).isPresent())
              .boxed()
              .toList();
      if (same.isEmpty()) {
        break;
      }
      covered.addAll(same);
    }
    return !keys.isEmpty() && covered.size() == keys.size();
  }

  /** Whether a bucketed scan delivers rows to this plan without an exchange in between. */
  static boolean isFedByBuckets(SparkPlan plan) {
    return Plans.existsInStage(plan, node -> node instanceof BucketedScanExec);
  }
}
