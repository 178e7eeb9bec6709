package org.apache.spark.sql.execution.bucketing.trust;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.jspecify.annotations.Nullable;

/** Checks, within one task, that files hold the rows that their labels say. */
public final class RowChecker {
  private final RowLayout layout;
  private final Map<Integer, UnsafeProjection> bucketByCount = new HashMap<>();
  private final UnsafeProjection sortKey;
  private final BaseOrdering sortKeyOrder;

  /** What a row says about its file, from the best to the worst. */
  public enum Finding {
    FINE,
    /** Writers differ in where they sort NULLs, so such a row says nothing about order. */
    NULL_IN_ORDER,
    UNSORTED,
    MISPLACED;

    public boolean isFault() {
      return this == UNSORTED || this == MISPLACED;
    }

    public String describe() {
      return this == UNSORTED ? "its rows are out of order" : "it holds a row of another bucket";
    }
  }

  public RowChecker(RowLayout layout) {
    this.layout = layout;
    List<Expression> columns = Lists.transform(layout.ordering(layout.columns()), SortOrder::child);
    List<SortOrder> order = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      order.add(layout.order().get(i).on(new BoundReference(i, columns.get(i).dataType(), true)));
    }
    sortKey = UnsafeProjection.create(Interop.seq(columns));
    sortKeyOrder = RowOrdering.create(Interop.seq(order), Interop.emptySeq());
  }

  /** Returns a function that gives a row's bucket, out of {@code count}. */
  public ToIntFunction<InternalRow> bucketOf(int count) {
    UnsafeProjection bucket =
        bucketByCount.computeIfAbsent(
            count, n -> UnsafeProjection.create(layout.placement(layout.columns(), n).bucket()));
    return row -> bucket.apply(row).getInt(0);
  }

  /** Returns a check that must be given the rows of one file, in their order. */
  public Function<InternalRow, Finding> forFile(int bucket, int count) {
    ToIntFunction<InternalRow> bucketOf = bucketOf(count);
    return new Function<>() {
      private @Nullable UnsafeRow previous;

      @Override
      public Finding apply(InternalRow row) {
        if (bucketOf.applyAsInt(row) != bucket) {
          return Finding.MISPLACED;
        } else if (layout.order().isEmpty()) {
          return Finding.FINE;
        }
        UnsafeRow key = sortKey.apply(row);
        if (key.anyNull()) {
          return Finding.NULL_IN_ORDER;
        }
        int step = previous == null ? 1 : sortKeyOrder.compare(key, previous);
        if (step > 0) {
          previous = key.copy();
        }
        return step < 0 ? Finding.UNSORTED : Finding.FINE;
      }
    };
  }
}
