package org.apache.spark.sql.execution.bucketing.stock.fixes;

import org.apache.spark.sql.execution.datasources.parquet.ParquetVectorUpdater;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedDeltaByteArrayReader;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedValuesReader;

/** Keeps Spark's readers of Parquet's delta encodings from the two skips that they get wrong. */
public final class DeltaPages {
  private DeltaPages() {}

  /** Skips values that are not NULL, in a page of any encoding. */
  public static void skip(ParquetVectorUpdater updater, int count, VectorizedValuesReader reader) {
    if (count == 0) {
      // The reader of DELTA_BINARY_PACKED would go back to the first value of its page.
      return;
    }
    if (reader instanceof VectorizedDeltaByteArrayReader) {
      // This one has no skip for values of a fixed length, which it stores like all others.
      reader.skipBinary(count);
    } else {
      updater.skipValues(count, reader);
    }
  }
}
