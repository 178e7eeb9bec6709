package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** Edits the footer of a Parquet file that is not encrypted and has one row group. */
final class ParquetFooter {
  private final Path file;
  private final FileMetaData footer;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();

  ParquetFooter(Path file) throws IOException {
    this.file = file;
    byte[] bytes = Files.readAllBytes(file);
    int length = BytesUtils.readIntLittleEndian(bytes, bytes.length - 8);
    int start = bytes.length - 8 - length;
    footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, length));
    body.write(bytes, 0, start);
  }

  void setCreatedBy(String writer) {
    footer.setCreated_by(writer);
  }

  void falsifyStatistics() {
    Statistics statistics = new Statistics().setNull_count(0);
    statistics.setMin_value(falseBound()).setMax_value(falseBound());
    doubleColumn().getMeta_data().setStatistics(statistics);
  }

  /** Adds an index that misdescribes the column's only page. */
  void falsifyPageIndex() throws IOException {
    List<ByteBuffer> bounds = List.of(falseBound());
    ColumnIndex index = new ColumnIndex(List.of(false), bounds, bounds, BoundaryOrder.UNORDERED);
    int start = body.size();
    Util.writeColumnIndex(index.setNull_counts(List.of(0L)), body);
    doubleColumn().setColumn_index_offset(start).setColumn_index_length(body.size() - start);
  }

  void save() throws IOException {
    int start = body.size();
    Util.writeFileMetaData(footer, body);
    BytesUtils.writeIntLittleEndian(body, body.size() - start);
    body.write(ParquetFileWriter.MAGIC);
    Files.write(file, body.toByteArray());
  }

  private ColumnChunk doubleColumn() {
    return footer.getRow_groups().get(0).getColumns().get(FileContent.DOUBLE_COLUMN);
  }

  static ByteBuffer falseBound() {
    return ByteBuffer.wrap(
        BytesUtils.longToBytes(Double.doubleToLongBits(FileContent.FALSE_BOUND)));
  }
}
