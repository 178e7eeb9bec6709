package org.apache.spark.sql.execution.bucketing.planner.fusion;

import java.util.Optional;
import org.apache.spark.sql.execution.SparkPlan;

/** The rule for one of our operators. */
interface Fusion {
  /** Returns what is to take the node's place, if anything. Its children have had their turn. */
  Optional<SparkPlan> fuse(SparkPlan plan);

  /** Both rules in one pass, so that either can build on what the other has made below it. */
  default Fusion or(Fusion other) {
    return plan -> fuse(plan).or(() -> other.fuse(plan));
  }
}
