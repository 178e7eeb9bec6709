package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;

/**
 * What a generated file is to hold. Its third column is the double {@code d}, whose statistics may
 * be false, and its fourth is the one that may be encrypted.
 */
record FileContent(List<Column> columns, List<List<Object>> rows, Risk risk) {
  static final int DOUBLE_COLUMN = 2;

  /** False statistics give this as both the least and the greatest value. No row has it. */
  static final double FALSE_BOUND = -1000;

  String secretColumn() {
    return columns.get(3).name();
  }

  void write(Format format, Path file, Dice dice) throws IOException {
    switch (format) {
      case PARQUET -> ParquetFiles.write(this, file, dice);
      case ORC -> OrcFiles.write(this, file, dice);
      case TEXT -> writeText(file);
    }
  }

  private void writeText(Path file) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (List<Object> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        text.write(ColumnTypes.bytes(Objects.toString(row.get(i), "\\N")));
        text.write(i + 1 < row.size() ? ',' : '\n');
      }
    }
    Files.write(file, text.toByteArray());
  }
}
