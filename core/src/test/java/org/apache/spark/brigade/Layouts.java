package org.apache.spark.brigade;

import java.util.List;
import org.apache.spark.brigade.BucketLayout.Column;
import org.apache.spark.brigade.BucketLayout.Direction;
import org.apache.spark.brigade.BucketLayout.SortColumn;

/** Layouts for tests. */
final class Layouts {
  private Layouts() {}

  static BucketLayout of(BucketHash hash, String keyType, int count) {
    Column key = new Column("k", keyType);
    return new BucketLayout(
        hash, List.of(key), count, List.of(new SortColumn(key, Direction.DESC)));
  }
}
