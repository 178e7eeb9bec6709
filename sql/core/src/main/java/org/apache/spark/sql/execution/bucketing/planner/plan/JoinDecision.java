package org.apache.spark.sql.execution.bucketing.planner.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Placement;

/**
 * The planner's decision that a join runs in buckets.
 *
 * @param placements where the rows of each side have to be
 * @param leftToRightBytes the size of the left side over that of the right
 */
public record JoinDecision(List<Placement> placements, double leftToRightBytes) {}
