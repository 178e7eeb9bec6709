package org.apache.spark.sql.execution.bucketing.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Refuses a rewrite whose staged files do not give back the rows of the files that they replace.
 * Only Spark's own Parquet and ORC writers are known to keep every value that their readers give.
 */
final class RoundTrip {
  private RoundTrip() {}

  static boolean isNeeded(WriteIntent intent, FileFormat format) {
    return intent.mode() == WriteIntent.Mode.REWRITE
        && !(format instanceof ParquetFileFormat || format instanceof OrcFileFormat);
  }

  /**
   * The table's options, with those that keep CSV and JSON from trimming strings and timestamps.
   */
  static scala.collection.immutable.Map<String, String> options(
      V1WriteCommand command, WriteIntent intent) {
    FileFormat format = command.fileFormat();
    if (intent.mode() != WriteIntent.Mode.REWRITE
        || !(format instanceof CSVFileFormat || format instanceof JsonFileFormat)) {
      return command.options();
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.put("ignoreLeadingWhiteSpace", "false");
    options.put("ignoreTrailingWhiteSpace", "false");
    options.put("timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX");
    options.put("timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");
    options.putAll(Interop.javaMap(command.options()));
    return Interop.scalaMap(options);
  }

  static void require(V1WriteCommand command, WriteIntent intent, StagedFiles staged)
      throws IOException {
    List<Directory> directories = new ArrayList<>();
    for (Partition partition : staged.partitions()) {
      FileStatus[] files = staged.filesIn(partition).toArray(FileStatus[]::new);
      directories.add(
          Directory.unbucketed(
              "",
              PartitionDirectory.apply(InternalRow.empty(), files),
              Optional.empty(),
              "it is staged"));
    }
    HadoopFsRelation written =
        TableReader.of(command, intent).relation(directories, new StructType());

    if (checksum(intent.rewritten().orElseThrow(), intent) != checksum(written, intent)) {
      throw BucketError.BUCKET_REWRITE_WOULD_LOSE_DATA.refusal(
          Map.of(
              "table",
              TableLayouts.name(intent.table().orElseThrow()),
              "loss",
              "its format does not give back every value as it was read"));
    }
  }

  /** Of the data columns, which come first in a scan's rows. */
  private static long checksum(HadoopFsRelation files, WriteIntent intent) {
    LogicalPlan rows = LogicalRelation$.MODULE$.apply(files, false);
    StructType columns =
        new StructType(
            Stream.of(files.dataSchema().fieldNames())
                .map(name -> LayoutColumns.field(intent.schema(), name).orElseThrow())
                .map(
                    field ->
                        DataTypes.createStructField(field.name(), KeyTypes.declared(field), true))
                .toArray(StructField[]::new));
    return intent
        .destination()
        .session()
        .sessionState()
        .executePlan(rows, CommandExecutionMode.SKIP())
        .toRdd()
        .toJavaRDD()
        .mapPartitions(some -> List.of(RowChecksum.of(some, columns)).iterator())
        .fold(0L, Long::sum);
  }
}
