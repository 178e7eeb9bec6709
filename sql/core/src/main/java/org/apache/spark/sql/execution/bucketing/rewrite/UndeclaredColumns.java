package org.apache.spark.sql.execution.bucketing.rewrite;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Option;

/** Finds the columns and nested fields that a Parquet or ORC file has and its table lacks. */
record UndeclaredColumns(StructType declared, SerializableConfiguration conf, Footer footer)
    implements FileInspector {
  /** Old Hive names the columns of an ORC file by their positions. */
  private static final Pattern POSITIONAL = Pattern.compile("_col\\d+");

  private interface Footer extends Serializable {
    StructType columns(Path file, Configuration conf) throws IOException;
  }

  static FileInspector inParquet(CatalogTable table, HadoopFsRelation relation) {
    return new UndeclaredColumns(table.schema(), conf(relation), UndeclaredColumns::ofParquet);
  }

  static FileInspector inOrc(CatalogTable table, HadoopFsRelation relation) {
    StructType data = table.dataSchema();
    return new UndeclaredColumns(
        table.schema(), conf(relation), (file, conf) -> ofOrc(file, conf, data));
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) throws IOException {
    return undeclared(footer.columns(file.toPath(), conf.value()), declared)
        .map(
            column ->
                "has the column " + column.substring(1) + ", which the table does not declare");
  }

  /** The path of the first field that is stored and not declared, with a dot before each name. */
  private static Optional<String> undeclared(DataType stored, DataType declared) {
    if (stored instanceof StructType fields && declared instanceof StructType known) {
      return Stream.of(fields.fields())
          .flatMap(
              field ->
                  LayoutColumns.field(known, field.name())
                      .map(same -> undeclared(field.dataType(), same.dataType()))
                      .orElse(Optional.of(""))
                      .map(rest -> "." + QuotingUtils.quoteIfNeeded(field.name()) + rest)
                      .stream())
          .findFirst();
    } else if (stored instanceof ArrayType array && declared instanceof ArrayType known) {
      return undeclared(array.elementType(), known.elementType());
    } else if (stored instanceof MapType map && declared instanceof MapType known) {
      return undeclared(map.keyType(), known.keyType())
          .or(() -> undeclared(map.valueType(), known.valueType()));
    }
    return Optional.empty();
  }

  /** Only the names matter, so a plain column is not converted: Spark may not know its type. */
  private static StructType ofParquet(Path file, Configuration conf) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(HadoopInputFile.fromPath(file, conf))) {
      ParquetToSparkSchemaConverter converter = new ParquetToSparkSchemaConverter(SQLConf.get());
      StructType columns = new StructType();
      for (Type column : reader.getFileMetaData().getSchema().getFields()) {
        DataType type =
            column.isPrimitive()
                ? DataTypes.NullType
                : converter.convert(new MessageType("file", column)).apply(0).dataType();
        columns = columns.add(column.getName(), type);
      }
      return columns;
    }
  }

  private static StructType ofOrc(Path file, Configuration conf, StructType data) {
    Option<TypeDescription> schema = OrcUtils.readSchema(file, conf, false);
    if (schema.isEmpty()) {
      return new StructType();
    }
    StructType stored = OrcUtils.toCatalystSchema(schema.get());
    if (!conf.getBoolean("orc.force.positional.evolution", false)
        && !Stream.of(stored.fieldNames()).allMatch(POSITIONAL.asMatchPredicate())) {
      return stored;
    }
    StructType renamed = new StructType();
    for (int i = 0; i < stored.length(); i++) {
      StructField name = (i < data.length() ? data : stored).apply(i);
      renamed = renamed.add(name.name(), stored.apply(i).dataType());
    }
    return renamed;
  }

  private static SerializableConfiguration conf(HadoopFsRelation relation) {
    return new SerializableConfiguration(
        relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options()));
  }
}
