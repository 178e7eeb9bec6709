package org.apache.spark.sql.execution.bucketing.rewrite;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.avro.SchemaConverters;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Option;

/**
 * Finds the columns and nested fields that a file with a schema has and its table lacks, or reads
 * as a narrower type.
 */
record UndeclaredColumns(StructType declared, SerializableConfiguration conf, Footer footer)
    implements FileInspector {
  /** Old Hive names the columns of an ORC file by their positions. */
  private static final Pattern POSITIONAL = Pattern.compile("_col\\d+");

  private interface Footer extends Serializable {
    StructType columns(Path file, Configuration conf) throws IOException;
  }

  static FileInspector inParquet(CatalogTable table, SerializableConfiguration conf) {
    return new UndeclaredColumns(table.schema(), conf, UndeclaredColumns::ofParquet);
  }

  static FileInspector inOrc(CatalogTable table, SerializableConfiguration conf) {
    StructType data = table.dataSchema();
    return new UndeclaredColumns(table.schema(), conf, (file, own) -> ofOrc(file, own, data));
  }

  static FileInspector inAvro(CatalogTable table, SerializableConfiguration conf) {
    return new UndeclaredColumns(table.schema(), conf, UndeclaredColumns::ofAvro);
  }

  /** Inspects our own files too, since another engine may have dropped a column from the table. */
  @Override
  public boolean appliesTo(String fileName) {
    return true;
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) throws IOException {
    return undeclared(footer.columns(file.toPath(), conf.value()), declared)
        .map(loss -> "has the column " + loss.substring(1));
  }

  /** The path of the first field that is lost, with a dot before each name, and then why. */
  private static Optional<String> undeclared(DataType stored, DataType declared) {
    if (stored instanceof StructType fields && declared instanceof StructType known) {
      return Stream.of(fields.fields())
          .flatMap(
              field ->
                  LayoutColumns.field(known, field.name())
                      .map(same -> undeclared(field.dataType(), same.dataType()))
                      .orElse(Optional.of(", which the table does not declare"))
                      .map(rest -> "." + QuotingUtils.quoteIfNeeded(field.name()) + rest)
                      .stream())
          .findFirst();
    } else if (stored instanceof ArrayType array && declared instanceof ArrayType known) {
      return undeclared(array.elementType(), known.elementType());
    } else if (stored instanceof MapType map && declared instanceof MapType known) {
      return undeclared(map.keyType(), known.keyType())
          .or(() -> undeclared(map.valueType(), known.valueType()));
    }
    return fits(stored, declared)
        ? Optional.empty()
        : Optional.of(
            " of type "
                + stored.catalogString()
                + ", which the table reads as "
                + declared.catalogString());
  }

  /** ORC's reader converts any type, and gives NULL for what does not fit. */
  private static boolean fits(DataType stored, DataType declared) {
    DataType from = CharVarcharUtils.replaceCharVarcharWithString(stored);
    DataType to = CharVarcharUtils.replaceCharVarcharWithString(declared);
    return to instanceof StringType
        || !(to instanceof AtomicType)
        || to instanceof VariantType
        || Cast.canUpCast(from, to);
  }

  /** Avro's reader only ever widens a type, so only the names matter. */
  private static StructType ofAvro(Path file, Configuration conf) throws IOException {
    try (DataFileStream<Object> stream =
        new DataFileStream<>(file.getFileSystem(conf).open(file), new GenericDatumReader<>())) {
      return (StructType) namesOf(SchemaConverters.toSqlType(stream.getSchema()).dataType());
    }
  }

  private static DataType namesOf(DataType type) {
    if (type instanceof StructType struct) {
      StructType names = new StructType();
      for (StructField field : struct.fields()) {
        names = names.add(field.name(), namesOf(field.dataType()));
      }
      return names;
    } else if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(namesOf(array.elementType()));
    }
    return type instanceof MapType map
        ? DataTypes.createMapType(DataTypes.NullType, namesOf(map.valueType()))
        : DataTypes.NullType;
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
                : namesOf(converter.convert(new MessageType("file", column)).apply(0).dataType());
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
}
