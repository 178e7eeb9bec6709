package org.apache.spark.sql.execution.bucketing.scan;

import com.google.common.collect.Iterators;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A filter and a choice of columns, applied to batches without copying a value.
 *
 * @param conditions bound to the input, all of which must hold
 */
public record BatchSelection(StructType input, List<Expression> conditions, List<Integer> columns)
    implements Serializable {

  public Iterator<ColumnarBatch> apply(Iterator<ColumnarBatch> batches) {
    Optional<BasePredicate> test =
        conditions.stream().reduce(And::new).map(Predicate$.MODULE$::create);
    GatheredBatch kept = new GatheredBatch(input, 1);
    return Iterators.transform(
        batches,
        batch -> {
          boolean allPass =
              conditions.stream().allMatch(condition -> holdsForAll(condition, batch));
          ColumnarBatch rows = allPass ? batch : kept.keep(batch, test.orElseThrow()::eval);
          return new ColumnarBatch(
              columns.stream().map(rows::column).toArray(ColumnVector[]::new), rows.numRows());
        });
  }

  /** Joins put such a filter on each key, and a vector knows the answer. */
  private static boolean holdsForAll(Expression condition, ColumnarBatch batch) {
    return condition instanceof IsNotNull notNull
        && notNull.child() instanceof BoundReference column
        && !batch.column(column.ordinal()).hasNull();
  }
}
