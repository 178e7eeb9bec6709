package org.apache.spark.sql.execution.bucketing.table.rewrite;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.spark.CatalogShim;
import org.apache.spark.sql.execution.bucketing.table.listing.SerDeFormats;
import org.apache.spark.sql.execution.bucketing.table.trust.Reading;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Builds Spark's readers for the files of one storage format, so that an inspector can compare what
 * a rewrite would read with what is stored.
 *
 * @param relation the rewrite's own, which has its session and options
 */
record RowReaders(
    CatalogTable table,
    CatalogStorageFormat storage,
    FileFormat format,
    HadoopFsRelation relation) {

  /** Reads all rows of a file, on an executor. */
  record Reader(Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> read)
      implements Serializable {
    Iterator<InternalRow> rows(OldFile file) {
      return CollectionConverters.asJava(read.apply(file.whole()));
    }
  }

  boolean isSerDe() {
    return Reading.isSerDe(format);
  }

  /** The short name of Spark's format, or the simple name of Hive's SerDe. */
  String formatName() {
    if (isSerDe()) {
      return storage.serde().get().replaceFirst(".*\\.", "");
    }
    return format instanceof DataSourceRegister named ? named.shortName() : format.toString();
  }

  /** The options of Spark's format, or the properties of Hive's SerDe. */
  Map<String, String> options() {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Interop.javaMap(relation.options()));
    if (isSerDe()) {
      options.putAll(Interop.javaMap(table.properties()));
      options.putAll(Interop.javaMap(storage.properties()));
    }
    return options;
  }

  /** Reads the table's columns, as the rewrite does. */
  Reader typed() {
    return reader(format, relation.dataSchema(), relation.dataSchema(), Map.of());
  }

  /** Reads some columns of files that are taken to have other columns than the table. */
  Reader as(StructType columns, StructType read, Map<String, String> moreOptions) {
    FileFormat own =
        isSerDe()
            ? SerDeFormats.load()
                .formatOf(CatalogShim.unpartitioned(table, storage, columns), List.of())
                .orElseThrow()
            : format;
    return reader(own, columns, read, moreOptions);
  }

  /** The table's columns, all with one type. */
  StructType columnsAs(DataType type) {
    return new StructType(
        Stream.of(relation.dataSchema().fieldNames())
            .map(name -> DataTypes.createStructField(name, type, true))
            .toArray(StructField[]::new));
  }

  /**
   * Reads Hive's text into strings that keep their escapes. The last one has the rest of a line.
   */
  Reader asStored(StructType strings) {
    CatalogTable raw = CatalogShim.unpartitioned(table, storage, strings);
    raw = CatalogShim.withOption(raw, HiveText.LAST_TAKES_REST, "true");
    raw = CatalogShim.withoutOption(raw, HiveText.ESCAPE);
    return reader(
        SerDeFormats.load().formatOf(raw, List.of()).orElseThrow(), strings, strings, Map.of());
  }

  private Reader reader(
      FileFormat own, StructType columns, StructType read, Map<String, String> moreOptions) {
    Map<String, String> options = options();
    options.putAll(moreOptions);
    options.put(FileFormat.OPTION_RETURNING_BATCH(), "false");
    return new Reader(
        own.buildReaderWithPartitionValues(
            relation.sparkSession(),
            columns,
            new StructType(),
            read,
            Interop.emptySeq(),
            Interop.scalaMap(options),
            relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options())));
  }
}
