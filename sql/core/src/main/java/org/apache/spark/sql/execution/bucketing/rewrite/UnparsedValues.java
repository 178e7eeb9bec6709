package org.apache.spark.sql.execution.bucketing.rewrite;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.bucketing.listing.SerDeFormats;
import org.apache.spark.sql.execution.bucketing.shim.CatalogShim;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Function1;

/**
 * Finds the text in a file that the table reads as NULL, cut short, or not at all. It reads the
 * file twice side by side: with the table's columns, and as strings with one column more.
 */
record UnparsedValues(
    StructType columns,
    TextValues values,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> typed,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> asText)
    implements FileInspector {
  private static final String SURPLUS = "brigade_surplus";
  private static final int SHOWN_CHARACTERS = 40;

  static FileInspector inFileFormat(HadoopFsRelation relation) {
    StructType columns = relation.dataSchema();
    return new UnparsedValues(
        columns,
        TextValues.FLAT,
        reader(relation, relation.fileFormat(), columns),
        reader(
            relation,
            relation.fileFormat(),
            asStrings(columns).add(SURPLUS, DataTypes.StringType)));
  }

  static FileInspector inSerDe(
      CatalogTable table, CatalogStorageFormat storage, HadoopFsRelation relation) {
    StructType columns = relation.dataSchema();

    boolean lastTakesRest =
        Stream.of(table.properties(), storage.properties())
            .anyMatch(
                all ->
                    all.get("serialization.last.column.takes.rest").exists(Boolean::parseBoolean));
    StructType strings =
        lastTakesRest ? asStrings(columns) : asStrings(columns).add(SURPLUS, DataTypes.StringType);
    return new UnparsedValues(
        columns,
        TextValues.ofSerDe(table, storage),
        reader(relation, serDe(table, storage, columns), columns),
        reader(relation, serDe(table, storage, strings), strings));
  }

  /** For a binary format without names, whose values cannot be read as text. */
  static FileInspector afterLastColumn(
      CatalogTable table, CatalogStorageFormat storage, HadoopFsRelation relation) {
    StructType more = relation.dataSchema().add(SURPLUS, DataTypes.StringType);
    StructType none = new StructType();
    FileFormat format = serDe(table, storage, more);
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> surplus =
        reader(relation, format, more, none.add(SURPLUS, DataTypes.StringType));
    return new UnparsedValues(none, TextValues.FLAT, surplus, surplus);
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) {
    scala.collection.Iterator<InternalRow> rows = typed.apply(file);
    scala.collection.Iterator<InternalRow> texts = asText.apply(file);
    while (texts.hasNext() && rows.hasNext()) {
      InternalRow text = texts.next();
      InternalRow row = rows.next();
      for (int i = 0; i < text.numFields(); i++) {
        UTF8String value = text.isNullAt(i) ? UTF8String.EMPTY_UTF8 : text.getUTF8String(i).trim();
        Optional<String> loss = value.numBytes() == 0 ? Optional.empty() : lossOf(value, row, i);
        if (loss.isPresent()) {
          return Optional.of(
              "has the value '" + value.substring(0, SHOWN_CHARACTERS) + "' " + loss.get());
        }
      }
    }
    return texts.hasNext() || rows.hasNext()
        ? Optional.of("has malformed lines that a reader drops")
        : Optional.empty();
  }

  private Optional<String> lossOf(UTF8String text, InternalRow row, int column) {
    if (column >= columns.length()) {
      return Optional.of("after the table's last column");
    }
    StructField field = columns.apply(column);
    if (row.isNullAt(column)) {
      return Optional.of("in the column " + field.name() + ", which does not parse");
    }
    return values.isCut(text.toString(), row.get(column, field.dataType()), field.dataType())
        ? Optional.of("in the column " + field.name() + ", which its type cuts short")
        : Optional.empty();
  }

  private static StructType asStrings(StructType columns) {
    return new StructType(
        Stream.of(columns.fieldNames())
            .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true))
            .toArray(StructField[]::new));
  }

  private static FileFormat serDe(
      CatalogTable table, CatalogStorageFormat storage, StructType columns) {
    return SerDeFormats.load()
        .formatOf(CatalogShim.unpartitioned(table, storage, columns), List.of())
        .orElseThrow();
  }

  private static Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> reader(
      HadoopFsRelation relation, FileFormat format, StructType columns) {
    return reader(relation, format, columns, columns);
  }

  private static Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> reader(
      HadoopFsRelation relation, FileFormat format, StructType columns, StructType read) {
    return format.buildReaderWithPartitionValues(
        relation.sparkSession(),
        columns,
        new StructType(),
        read,
        Interop.emptySeq(),
        relation.options(),
        relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options()));
  }
}
