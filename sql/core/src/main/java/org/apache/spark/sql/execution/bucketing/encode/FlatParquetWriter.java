package org.apache.spark.sql.execution.bucketing.encode;

import java.io.IOException;
import java.util.HashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.codec.CodecConfig;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.types.StructType;

/**
 * Writes a Parquet file whose columns are not nested. Parquet's own writer takes each value through
 * a dozen calls for levels, dictionary and statistics. Compression, indexes and the footer are
 * still its work.
 */
final class FlatParquetWriter extends OutputWriter {
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 100;

  /** As in Parquet's writer, row groups shrink if those of all open files would fill the heap. */
  private static final AtomicInteger OPEN_FILES = new AtomicInteger();

  private static final double HEAP_SHARE = 0.95;

  private final String path;
  private final WriteSupport.WriteContext header;
  private final ParquetProperties properties;
  private final RowSplitter splitter;
  private final CodecFactory codecs;
  private final CompressionCodecFactory.BytesInputCompressor compressor;
  private final ParquetFileWriter file;
  private final long rowGroupBytes;
  private ColumnChunkPageWriteStore pages;
  private ColumnChunk[] columns;
  private long nextRowGroupBytes;
  private long rows;
  private boolean hasPartOfRow;
  private boolean closed;

  FlatParquetWriter(String path, StructType schema, TaskAttemptContext task) throws IOException {
    Configuration conf = task.getConfiguration();
    this.path = path;
    this.header = new ParquetWriteSupport().init(conf);
    this.properties = propertiesOf(conf);
    this.splitter = new RowSplitter(schema, conf);
    this.rowGroupBytes = ParquetOutputFormat.getLongBlockSize(conf);
    this.nextRowGroupBytes = rowGroupBytes;
    this.codecs = new CodecFactory(conf, properties.getPageSizeThreshold());
    this.compressor = codecs.getCompressor(CodecConfig.from(task).getCodec());
    this.pages = newPages();
    this.columns = newColumns();
    this.file =
        new ParquetFileWriter(
            HadoopOutputFile.fromPath(new Path(path), conf),
            header.getSchema(),
            ParquetFileWriter.Mode.CREATE,
            rowGroupBytes,
            ParquetWriter.MAX_PADDING_SIZE_DEFAULT,
            null,
            properties);
    file.start();
    OPEN_FILES.incrementAndGet();
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public void write(InternalRow row) {
    hasPartOfRow = true;
    splitter.add(row, columns);
    if (++rows % ROWS_BETWEEN_SIZE_CHECKS == 0) {
      endRowGroupIfFull();
    }
    hasPartOfRow = false;
  }

  /** After a failure the file gets no footer. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (file) {
      if (!hasPartOfRow) {
        endRowGroup();
        file.end(new HashMap<>(header.getExtraMetaData()));
      }
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    } finally {
      OPEN_FILES.decrementAndGet();
      codecs.release();
    }
  }

  private void endRowGroupIfFull() {
    long bytes = 0;
    for (ColumnChunk column : columns) {
      bytes += column.bufferedBytes();
    }
    double share = (double) Runtime.getRuntime().maxMemory() * HEAP_SHARE / OPEN_FILES.get();
    if (bytes + ROWS_BETWEEN_SIZE_CHECKS * (bytes / rows)
        < Math.min(nextRowGroupBytes, (long) share)) {
      return;
    }
    try {
      endRowGroup();
      nextRowGroupBytes = Math.min(rowGroupBytes, file.getNextRowGroupSize());
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    }
    pages = newPages();
    columns = newColumns();
  }

  private void endRowGroup() throws IOException {
    try (ColumnChunkPageWriteStore written = pages) {
      if (rows > 0) {
        file.startBlock(rows);
        for (ColumnChunk column : columns) {
          column.finish();
        }
        written.flushToFileWriter(file);
        file.endBlock();
        rows = 0;
      }
    }
  }

  private ColumnChunkPageWriteStore newPages() {
    return new ColumnChunkPageWriteStore(
        compressor,
        header.getSchema(),
        properties.getAllocator(),
        properties.getColumnIndexTruncateLength(),
        properties.getPageWriteChecksumEnabled());
  }

  private ColumnChunk[] newColumns() {
    return header.getSchema().getColumns().stream()
        .map(column -> ColumnChunk.of(column, properties, pages.getPageWriter(column)))
        .toArray(ColumnChunk[]::new);
  }

  private static ParquetProperties propertiesOf(Configuration conf) {
    ParquetProperties.Builder builder =
        ParquetProperties.builder()
            .withPageSize(ParquetOutputFormat.getPageSize(conf))
            .withPageRowCountLimit(
                conf.getInt(
                    ParquetOutputFormat.PAGE_ROW_COUNT_LIMIT,
                    ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT))
            .withDictionaryPageSize(ParquetOutputFormat.getDictionaryPageSize(conf))
            .withDictionaryEncoding(ParquetOutputFormat.getEnableDictionary(conf));
    conf.getPropsWithPrefix(ParquetOutputFormat.ENABLE_DICTIONARY + "#")
        .forEach(
            (column, on) ->
                builder.withDictionaryEncoding(column, Boolean.parseBoolean(on.trim())));
    return builder.build();
  }
}
