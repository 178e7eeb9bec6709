package org.apache.spark.sql.execution.bucketing.window;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Keeps the rows of each window partition up to a rank, as {@code WindowGroupLimitExec} does. */
public record GroupLimit(Expression rankLikeFunction, int limit) implements Serializable {
  @Override
  public String toString() {
    return rankLikeFunction.prettyName() + " <= " + limit;
  }
}
