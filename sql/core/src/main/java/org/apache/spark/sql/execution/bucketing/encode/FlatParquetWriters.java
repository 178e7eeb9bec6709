package org.apache.spark.sql.execution.bucketing.encode;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.execution.bucketing.codegen.ResultVectors;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructType;

/**
 * Gives a file a {@link FlatParquetWriter} where that writes what Spark's Parquet writer would.
 * Nested columns, and any setting that it does not know, are left to Spark's.
 */
public final class FlatParquetWriters extends OutputWriterFactory {
  private static final long serialVersionUID = 1;
  private static final String PREFIX = "parquet.";

  /** The starts of the names of the settings that it heeds, or that do not bear on a file. */
  private static final List<String> KNOWN =
      List.of(
          ParquetOutputFormat.COMPRESSION,
          ParquetOutputFormat.BLOCK_SIZE,
          ParquetOutputFormat.PAGE_SIZE,
          ParquetOutputFormat.PAGE_ROW_COUNT_LIMIT,
          ParquetOutputFormat.DICTIONARY_PAGE_SIZE,
          ParquetOutputFormat.ENABLE_DICTIONARY,
          ParquetOutputFormat.WRITER_VERSION,
          ParquetOutputFormat.WRITE_SUPPORT_CLASS,
          ParquetOutputFormat.JOB_SUMMARY_LEVEL);

  private final OutputWriterFactory stock;

  /** {@code stock} must be that of Spark's own Parquet format. */
  public FlatParquetWriters(OutputWriterFactory stock) {
    this.stock = stock;
  }

  @Override
  public String getFileExtension(TaskAttemptContext task) {
    return stock.getFileExtension(task);
  }

  @Override
  public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext task) {
    try {
      return suits(schema, task.getConfiguration())
          ? new FlatParquetWriter(path, schema, task)
          : stock.newInstance(path, schema, task);
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    }
  }

  private static boolean suits(StructType schema, Configuration conf) {
    return schema.forall(
            column ->
                column.dataType() instanceof BinaryType || ResultVectors.canHold(column.dataType()))
        && ParquetOutputFormat.getWriterVersion(conf) == ParquetProperties.WriterVersion.PARQUET_1_0
        && conf.getPropsWithPrefix(PREFIX).keySet().stream()
            .allMatch(name -> KNOWN.stream().anyMatch((PREFIX + name)::startsWith));
  }
}
