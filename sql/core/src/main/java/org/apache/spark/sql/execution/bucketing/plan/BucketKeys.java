package org.apache.spark.sql.execution.bucketing.plan;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A way to bucket an operator's input: by a hash of its keys at these positions. */
record BucketKeys(HashScheme scheme, List<Integer> positions) {
  /** The placement on a plan in which the operator's keys go by these names. */
  Placement placement(OperatorKeys keys, int count) {
    return new Placement(scheme, positions.stream().map(keys::at).toList(), count);
  }

  /** Whether rows that were hashed so by these columns are bucketed in this way. */
  boolean match(OperatorKeys keys, HashScheme hashed, List<? extends Expression> columns) {
    return scheme.equals(hashed)
        && positions.size() == columns.size()
        && IntStream.range(0, columns.size())
            .allMatch(i -> keys.positionsOf(columns.get(i)).contains(positions.get(i)));
  }
}
