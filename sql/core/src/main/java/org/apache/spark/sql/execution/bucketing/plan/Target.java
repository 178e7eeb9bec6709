package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * A way to bucket an operator's input: a hash of those of its keys that stand at these positions.
 */
record Target(HashScheme scheme, List<Integer> positions) {
  /** The placement on a plan in which the operator's keys go by these names. */
  Placement placement(Keys keys, int count) {
    return new Placement(scheme, positions.stream().map(keys::at).toList(), count);
  }

  boolean isOn(Keys keys, List<? extends Expression> columns) {
    return positions.size() == columns.size()
        && IntStream.range(0, columns.size())
            .allMatch(i -> keys.positionsOf(columns.get(i)).contains(positions.get(i)));
  }
}
