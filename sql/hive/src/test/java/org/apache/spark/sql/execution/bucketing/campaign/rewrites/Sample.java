package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Files that a real engine wrote.
 *
 * @param path a file or a folder among the test resources
 * @param schema the columns, of which the first tells the rows apart
 */
record Sample(String path, Format format, Risk risk, String schema) {
  /** The zone in which Hive ran when it wrote {@code hive-files}. */
  static final String ZONE = "America/Los_Angeles";

  private static final String START = "rid INT; k INT; d DOUBLE; ";
  private static final String EVERYDAY =
      START
          + "tiny TINYINT; small SMALLINT; big BIGINT; f FLOAT; b BOOLEAN; money DECIMAL(9,2); "
          + "huge DECIMAL(38,10); s STRING; vc VARCHAR(10); c CHAR(5); bytes BINARY; born DATE; "
          + "seen TIMESTAMP; list ARRAY<INT>; pairs MAP<STRING,DOUBLE>; "
          + "nest STRUCT<n:SMALLINT,times:ARRAY<TIMESTAMP>>";
  private static final String ODD = START + "born DATE; seen TIMESTAMP";
  private static final String NANOS = START + "nest STRUCT<times:ARRAY<TIMESTAMP>>";
  private static final String TRINO = "v INT; k BIGINT; s STRING; d DOUBLE";
  private static final String SPARK = "id INT; k INT; b BIGINT; s STRING; d DOUBLE";

  private static final List<Sample> ALL =
      List.of(
          new Sample("hive-files/everyday_orc", Format.ORC, Risk.ORDINARY, EVERYDAY),
          new Sample("hive-files/everyday_parquet", Format.PARQUET, Risk.ORDINARY, EVERYDAY),
          new Sample("hive-files/everyday_parquet", Format.PARQUET, Risk.OTHER_ZONE, EVERYDAY),
          new Sample("hive-files/odd_orc", Format.ORC, Risk.ODD_TIME, ODD),
          new Sample("hive-files/odd_parquet", Format.PARQUET, Risk.ODD_TIME, ODD),
          new Sample("hive-files/nanos_orc", Format.ORC, Risk.ODD_TIME, NANOS),
          new Sample("hive-files/nanos_parquet", Format.PARQUET, Risk.ODD_TIME, NANOS),
          new Sample("fixtures/trino/v1_orc_varchar20", Format.ORC, Risk.ORDINARY, TRINO),
          new Sample("fixtures/trino/v1_parquet_varchar", Format.PARQUET, Risk.ORDINARY, TRINO),
          new Sample(
              "fixtures/stock-spark/unbucketed_files", Format.PARQUET, Risk.ORDINARY, SPARK));

  static List<Sample> of(Format format, Risk risk) {
    return ALL.stream().filter(each -> each.format == format && each.risk == risk).toList();
  }

  List<Column> columns() {
    return Stream.of(schema.split("; "))
        .map(column -> column.split(" "))
        .map(words -> ColumnTypes.column(format, words[0], words[1], "unknown"))
        .toList();
  }

  void copyTo(Path directory) throws IOException {
    java.io.File source = FileUtils.toFile(Resources.getResource(path));
    if (source.isFile()) {
      FileUtils.copyFileToDirectory(source, directory.toFile());
    } else {
      FileUtils.copyDirectory(source, directory.toFile(), file -> !file.getName().startsWith("_"));
    }
  }
}
