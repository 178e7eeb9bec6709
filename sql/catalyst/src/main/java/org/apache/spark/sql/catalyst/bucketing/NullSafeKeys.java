package org.apache.spark.sql.catalyst.bucketing;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The key of a null-safe merge join, which is a struct of that one value. Such structs are equal
 * where the values are both NULL, and sort as the values do. Spark's own pair of keys for {@code
 * <=>} has another order, so sorted files would have to be sorted again.
 */
public final class NullSafeKeys {
  private static final Literal FIELD =
      new Literal(UTF8String.fromString("null-safe key"), DataTypes.StringType);

  private NullSafeKeys() {}

  public static Expression of(Expression value) {
    return new CreateNamedStruct(Interop.seq(List.of(FIELD, value)));
  }

  public static boolean is(Expression key) {
    return key instanceof CreateNamedStruct struct
        && struct.children().size() == 2
        && struct.children().head().equals(FIELD);
  }

  /** Any other key is its own value. */
  public static Expression valueOf(Expression key) {
    return is(key) ? key.children().last() : key;
  }

  /**
   * The expression by which rows can be sorted to meet an order. Within a struct, NULL is least.
   */
  public static Expression sortedBy(SortOrder order) {
    return order.nullOrdering().equals(order.direction().defaultNullOrdering())
        ? valueOf(order.child())
        : order.child();
  }
}
