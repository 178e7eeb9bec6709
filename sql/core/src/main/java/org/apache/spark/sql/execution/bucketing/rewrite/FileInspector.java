package org.apache.spark.sql.execution.bucketing.rewrite;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.WriteId;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.trust.Reading;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.util.SerializableConfiguration;

/** Looks into one file, on an executor, for something that Spark's rows of it lack. */
interface FileInspector extends Serializable {
  /** Returns the inspectors for a format. One that is not listed here is assumed to lose data. */
  static List<FileInspector> of(
      CatalogTable table, CatalogStorageFormat storage, HadoopFsRelation relation) {
    FileFormat format = relation.fileFormat();
    String kind =
        Reading.isSerDe(format)
            ? storage.serde().get().replaceFirst(".*\\.", "")
            : format instanceof DataSourceRegister named ? named.shortName() : format.toString();
    SerializableConfiguration conf =
        new SerializableConfiguration(
            relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options()));
    return switch (kind) {
      case "parquet", "ParquetHiveSerDe" ->
          List.of(UndeclaredColumns.inParquet(table, conf), Nanoseconds.inParquet(conf));
      case "orc", "OrcSerde" ->
          List.of(UndeclaredColumns.inOrc(table, conf), Nanoseconds.inOrc(conf));
      case "avro", "AvroSerDe" -> List.of(UndeclaredColumns.inAvro(table, conf));
      case "csv" -> List.of(SkippedText.of(relation, conf), UnparsedValues.inFileFormat(relation));
      case "json" ->
          List.of(
              SkippedText.of(relation, conf),
              UnparsedValues.inFileFormat(relation),
              UndeclaredJsonFields.of(relation, conf));
      case "LazySimpleSerDe", "ColumnarSerDe", "OpenCSVSerde" ->
          List.of(UnparsedValues.inSerDe(table, storage, relation));
      case "LazyBinaryColumnarSerDe" ->
          List.of(UnparsedValues.afterLastColumn(table, storage, relation));
      case "text" -> List.of();
      default -> List.of(new UnknownFormat(kind));
    };
  }

  /**
   * Whether a file has to be inspected. Brigade wrote its own from Spark's rows, so they hold
   * nothing more.
   */
  default boolean appliesTo(String fileName) {
    return !WriteId.isIn(fileName);
  }

  /** Returns the rest of a sentence that begins with the file's path. */
  Optional<String> findLoss(PartitionedFile file) throws IOException;

  /** Takes any file of another writer to hold more than the table shows. */
  record UnknownFormat(String name) implements FileInspector {
    @Override
    public Optional<String> findLoss(PartitionedFile file) {
      return Optional.of("is read by " + name + ", and may hold more than the table declares");
    }
  }
}
