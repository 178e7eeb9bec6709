package org.apache.spark.sql.execution.bucketing.stock.speedups;

import java.io.IOException;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.bitpacking.BytePacker;

/** Decodes the bit-packed runs in which Parquet stores dictionary codes and levels. */
public final class BitPackedRuns {
  private static final int GROUP = 8;
  private static final int FOUR_GROUPS = 32;

  private BitPackedRuns() {}

  /** Reads {@code count} values, a multiple of eight, into the start of an array. */
  @SuppressWarnings("deprecation") // The variants for buffers check the bounds of every byte.
  public static void unpack(BytePacker packer, ByteBufferInputStream in, int count, int[] values)
      throws IOException {
    int width = packer.getBitWidth();
    byte[] bytes = new byte[Math.multiplyExact(count / GROUP, width)];
    in.slice(bytes.length).get(bytes);
    int done = 0;
    for (; done + FOUR_GROUPS <= count; done += FOUR_GROUPS) {
      packer.unpack32Values(bytes, done / GROUP * width, values, done);
    }
    for (; done < count; done += GROUP) {
      packer.unpack8Values(bytes, done / GROUP * width, values, done);
    }
  }
}
