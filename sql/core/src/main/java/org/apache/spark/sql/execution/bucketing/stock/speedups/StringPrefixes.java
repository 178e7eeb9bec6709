package org.apache.spark.sql.execution.bucketing.stock.speedups;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Sort prefixes for strings that begin alike, as keys such as {@code order-1234567} do. Spark's
 * prefix is the first eight bytes, and wherever those tie it has to fetch both rows.
 *
 * <p>Ours says where a string first differs from the first string that the sorter was given, on
 * which side of it that puts it, and what the seven bytes from there are. Of two strings below that
 * reference, the one that leaves it sooner is the smaller; of two above it, the greater.
 */
public final class StringPrefixes extends UnsafeExternalRowSorter.PrefixComputer {
  /** The place and the side share one byte. */
  private static final int MOST_REFERENCE_BYTES = 127;

  private static final int PAYLOAD_BYTES = 7;

  private final UnsafeExternalRowSorter.PrefixComputer stock;
  private final int ordinal;
  private final Prefix prefix = new Prefix();
  private byte[] reference = new byte[0];
  private boolean hasReference;

  private StringPrefixes(UnsafeExternalRowSorter.PrefixComputer stock, int ordinal) {
    this.stock = stock;
    this.ordinal = ordinal;
  }

  /** Returns Spark's own unless the first, bound, sort key is a string column in byte order. */
  public static UnsafeExternalRowSorter.PrefixComputer orStock(
      SortOrder first, UnsafeExternalRowSorter.PrefixComputer stock) {
    return first.child() instanceof BoundReference column
            && column.dataType() instanceof StringType text
            && text.isUTF8BinaryCollation()
        ? new StringPrefixes(stock, column.ordinal())
        : stock;
  }

  @Override
  public Prefix computePrefix(InternalRow row) {
    if (row.isNullAt(ordinal)) {
      return stock.computePrefix(row);
    }
    UTF8String text = row.getUTF8String(ordinal);
    if (!hasReference) {
      hasReference = true;
      reference = Arrays.copyOf(text.getBytes(), Math.min(text.numBytes(), MOST_REFERENCE_BYTES));
    }
    prefix.value = of(text, reference);
    return prefix;
  }

  private static long of(UTF8String text, byte[] reference) {
    int shared = 0;
    while (shared < reference.length
        && byteAt(text, shared) == Byte.toUnsignedInt(reference[shared])) {
      shared++;
    }
    boolean above =
        shared < reference.length && byteAt(text, shared) > Byte.toUnsignedInt(reference[shared]);
    long value = above ? 0xFF - shared : shared;
    for (int i = shared; i < shared + PAYLOAD_BYTES; i++) {
      value = (value << Byte.SIZE) | Math.max(0, byteAt(text, i));
    }
    return value;
  }

  /** Beyond its end, a string is below any byte. */
  private static int byteAt(UTF8String text, int index) {
    return index < text.numBytes() ? Byte.toUnsignedInt(text.getByte(index)) : -1;
  }
}
