package org.apache.spark.sql.execution.bucketing.write;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.bucketing.spark.Trees;

/**
 * Removes a repartition right below a write. Jobs written for stock Spark use one to get one file
 * per bucket, but the write arranges its rows itself, so they would be shuffled twice.
 */
final class IdleShuffles {
  private IdleShuffles() {}

  /**
   * The query without a repartition at its top. {@code sortColumns} is the length of the table's
   * order.
   */
  static LogicalPlan remove(LogicalPlan query, int sortColumns) {
    if (query instanceof RepartitionByExpression
        || query instanceof RebalancePartitions
        || (query instanceof Repartition repartition && repartition.shuffle())) {
      return query.children().head();
    }
    // A sort on more columns than the table's decides the order of ties, and a UDF may rely on the
    // partitioning. Both keep the shuffle.
    boolean ignoresPartitioning =
        query instanceof Sort sort
            ? !sort.global() && sort.order().size() <= sortColumns
            : query instanceof Project;
    return ignoresPartitioning && query.expressions().forall(Trees::isPure)
        ? query.mapChildren(child -> remove(child, sortColumns))
        : query;
  }
}
