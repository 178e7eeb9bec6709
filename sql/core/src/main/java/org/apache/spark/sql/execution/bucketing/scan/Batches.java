package org.apache.spark.sql.execution.bucketing.scan;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.execution.bucketing.spill.RowBatcher;
import org.apache.spark.sql.execution.bucketing.spill.SpillFile;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Column batches, whose values are copied only if they have to be spilled. */
public record Batches() implements RowsOrBatches<ColumnarBatch> {
  /** One row in so many is measured. A prime, so that no period in the data goes unseen. */
  private static final int SAMPLE_STRIDE = 127;

  /** A plan's own batches, or else copies of its rows. */
  public static RDD<ColumnarBatch> of(SparkPlan plan) {
    if (plan.supportsColumnar()) {
      return plan.executeColumnar();
    }
    StructType schema = plan.schema();
    return plan.execute()
        .toJavaRDD()
        .mapPartitions(
            rows ->
                new Batches().restore(Iterators.transform(rows, row -> (UnsafeRow) row), schema))
        .rdd();
  }

  @Override
  public Class<ColumnarBatch> type() {
    return ColumnarBatch.class;
  }

  @Override
  public Iterator<ColumnarBatch> filter(
      Iterator<ColumnarBatch> input, Predicate<InternalRow> keep, StructType schema) {
    GatheredBatch kept = new GatheredBatch(schema, 1);
    return Iterators.transform(input, batch -> kept.keep(batch, () -> addRows(batch, keep, kept)));
  }

  private static void addRows(
      ColumnarBatch batch, Predicate<InternalRow> keep, GatheredBatch kept) {
    for (int row = 0; row < batch.numRows(); row++) {
      if (keep.test(batch.getRow(row))) {
        kept.add(0, row);
      }
    }
  }

  @Override
  public Iterator<ColumnarBatch> merge(List<Iterator<ColumnarBatch>> inputs, RowLayout layout) {
    return new BatchMerge(inputs, layout.schema(), new MergeKey(layout.ordering(layout.columns())));
  }

  @Override
  public Iterator<ColumnarBatch> detach(Iterator<ColumnarBatch> input, StructType schema) {
    return input;
  }

  @Override
  public ToDoubleFunction<ColumnarBatch> meter(StructType schema) {
    List<Expression> varying = new ArrayList<>();
    int fixed = 0;
    for (int i = 0; i < schema.length(); i++) {
      DataType type = schema.apply(i).dataType();
      if (UnsafeRow.isMutable(type)) {
        fixed += type.defaultSize();
      } else {
        varying.add(new BoundReference(i, type, true));
      }
    }
    int fixedBytes = fixed;
    if (varying.isEmpty()) {
      return batch -> fixedBytes;
    }
    UnsafeProjection project = UnsafeProjection.create(Interop.seq(varying));
    return batch ->
        fixedBytes
            + IntStream.iterate(0, row -> row < batch.numRows(), row -> row + SAMPLE_STRIDE)
                .map(row -> project.apply(batch.getRow(row)).getSizeInBytes())
                .average()
                .orElse(0);
  }

  @Override
  public int rowsInReader(ColumnarBatch item) {
    return item.numRows();
  }

  @Override
  public void spill(Iterator<ColumnarBatch> input, StructType schema, SpillFile file) {
    UnsafeProjection toUnsafe = UnsafeProjection.create(schema);
    input.forEachRemaining(
        batch -> batch.rowIterator().forEachRemaining(row -> file.add(toUnsafe.apply(row))));
  }

  @Override
  public Iterator<ColumnarBatch> restore(Iterator<UnsafeRow> rows, StructType schema) {
    RowBatcher batcher = new RowBatcher(schema);
    return new AbstractIterator<>() {
      @Override
      protected @Nullable ColumnarBatch computeNext() {
        return rows.hasNext() ? batcher.nextBatch(rows) : endOfData();
      }
    };
  }

  /** Counts the rows of some batches, and the time that it takes to get them. */
  public static Iterator<ColumnarBatch> measured(
      Iterator<ColumnarBatch> batches, SQLMetric rows, SQLMetric millis) {
    return new AbstractIterator<>() {
      private final Stopwatch time = new Stopwatch(millis);

      @Override
      protected @Nullable ColumnarBatch computeNext() {
        time.start();
        ColumnarBatch batch = batches.hasNext() ? batches.next() : endOfData();
        time.stop();
        rows.add(batch == null ? 0 : batch.numRows());
        return batch;
      }
    };
  }
}
