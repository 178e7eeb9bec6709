package org.apache.spark.sql.execution.bucketing.join;

import java.util.List;
import org.apache.spark.sql.catalyst.bucketing.Template;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.codegen.Generated;
import org.apache.spark.sql.execution.bucketing.codegen.VectorFields;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Generates the access to the streamed side of a {@link FusedSortMergeJoinExec}. The join takes its
 * rows a batch at a time, and a side that has no batches counts as having batches of one row.
 */
sealed interface StreamedSideCode {
  static StreamedSideCode of(CodegenContext ctx, SparkPlan side) {
    return side.supportsColumnar()
        ? new OfBatches(new VectorFields(ctx, side))
        : new OfRows(ctx, Plans.output(side), Generated.field(ctx, "InternalRow", "streamedRow"));
  }

  /** Takes the next batch from the iterator, and stores its number of rows in {@code size}. */
  String loadNext(String iterator, String size);

  /** New variables for the columns of the batch's row at this index, not yet evaluated. */
  List<ExprCode> row(String index);

  /** The side is columnar. */
  record OfBatches(VectorFields vectors) implements StreamedSideCode {
    @Override
    public String loadNext(String iterator, String size) {
      return Template.of(
              """
              ${ColumnarBatch} batch = (${ColumnarBatch}) ${iterator}.next();
              ${loadVectors}
              ${size} = batch.numRows();
              """)
          .set("ColumnarBatch", ColumnarBatch.class.getName())
          .set("iterator", iterator)
          .set("loadVectors", vectors.load("batch"))
          .set("size", size)
          .render();
    }

    @Override
    public List<ExprCode> row(String index) {
      return vectors.row(index);
    }
  }

  /** The side gives rows, the current one of which is in {@code field}. */
  record OfRows(CodegenContext ctx, List<Attribute> columns, String field)
      implements StreamedSideCode {
    @Override
    public String loadNext(String iterator, String size) {
      return Template.of("${row} = (InternalRow) ${iterator}.next();\n${size} = 1;")
          .set("row", field)
          .set("iterator", iterator)
          .set("size", size)
          .render();
    }

    @Override
    public List<ExprCode> row(String index) {
      return Generated.overRow(ctx, columns, columns, field);
    }
  }
}
