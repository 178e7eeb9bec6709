package org.apache.spark.sql.execution.bucketing.rewrite;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.trust.Reading;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;

/** Looks into one file, on an executor, for something that Spark's rows of it lack. */
interface FileInspector extends Serializable {
  /** Empty for a format whose files we cannot look into. */
  static Optional<FileInspector> of(
      CatalogTable table, CatalogStorageFormat storage, HadoopFsRelation relation) {
    FileFormat format = relation.fileFormat();
    String kind =
        Reading.isSerDe(format)
            ? storage.serde().get().replaceFirst(".*\\.", "")
            : format instanceof DataSourceRegister named ? named.shortName() : "";
    return switch (kind) {
      case "parquet", "ParquetHiveSerDe" ->
          Optional.of(UndeclaredColumns.inParquet(table, relation));
      case "orc", "OrcSerde" -> Optional.of(UndeclaredColumns.inOrc(table, relation));
      case "csv", "json" -> Optional.of(UnparsedValues.inFileFormat(relation));
      case "LazySimpleSerDe" -> Optional.of(UnparsedValues.inSerDe(table, storage, relation));
      default -> Optional.empty();
    };
  }

  default boolean appliesTo(String fileName) {
    return true;
  }

  /** Returns the rest of a sentence that begins with the file's path. */
  Optional<String> findLoss(PartitionedFile file) throws IOException;
}
