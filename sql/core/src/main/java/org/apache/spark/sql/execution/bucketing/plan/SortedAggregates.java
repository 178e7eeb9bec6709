package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.bucketing.shim.Plans;

/** Recognizes the hash aggregates that could run in one pass over sorted buckets. */
public final class SortedAggregates {
  private SortedAggregates() {}

  /** The partial aggregate right below a final one, if its groups come one after another. */
  public static Optional<HashAggregateExec> partialBelow(SparkPlan plan) {
    return plan instanceof HashAggregateExec last
            && last.child() instanceof HashAggregateExec partial
            && last.requiredChildDistributionExpressions().isDefined()
            && Plans.functions(last).stream().allMatch(each -> each.mode() instanceof Final$)
            && isPlainPartial(partial)
            && partial.groupingExpressions().equals(last.groupingExpressions())
            && Orders.groups(partial.child(), Plans.groupingKeys(partial))
            && Orders.isFedByBuckets(partial.child())
        ? Optional.of(partial)
        : Optional.empty();
  }

  /**
   * Whether {@code ReplaceHashWithSortAgg} has to leave this aggregate alone. Stock's sort
   * aggregate is interpreted, and evaluates the select list also for groups that HAVING drops.
   * Without buckets the input would not be sorted, so the query would not meet that error.
   */
  public static boolean staysGenerated(HashAggregateExec aggregate) {
    return aggregate.conf().wholeStageEnabled() && Orders.isFedByBuckets(aggregate);
  }

  /** Whether this is the first step of an aggregate without DISTINCT, whose keys are columns. */
  public static boolean isPlainPartial(HashAggregateExec aggregate) {
    List<Expression> keys = Plans.groupingKeys(aggregate);
    return aggregate.requiredChildDistributionExpressions().isEmpty()
        && Plans.functions(aggregate).stream()
            .allMatch(each -> each.mode() instanceof Partial$ && !each.isDistinct())
        && !keys.isEmpty()
        && keys.stream().allMatch(Attribute.class::isInstance)
        && aggregate.supportCodegen()
        && !aggregate.isStreaming();
  }
}
