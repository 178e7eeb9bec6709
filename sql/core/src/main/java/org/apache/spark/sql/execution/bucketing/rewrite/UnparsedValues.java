package org.apache.spark.sql.execution.bucketing.rewrite;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.brigade.WriteId;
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
import scala.Function1;

/**
 * Finds the text in a file that the table reads as NULL, or not at all. It reads the file twice
 * side by side: with the table's columns, and as strings with one column more.
 */
record UnparsedValues(
    StructType columns,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> typed,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> asText)
    implements FileInspector {
  private static final String SURPLUS = "brigade_surplus";
  private static final int SHOWN_CHARACTERS = 40;

  static FileInspector inFileFormat(HadoopFsRelation relation) {
    StructType columns = relation.dataSchema();
    return new UnparsedValues(
        columns,
        reader(relation, relation.fileFormat(), columns),
        reader(
            relation,
            relation.fileFormat(),
            asStrings(columns).add(SURPLUS, DataTypes.StringType)));
  }

  static FileInspector inSerDe(
      CatalogTable table, CatalogStorageFormat storage, HadoopFsRelation relation) {
    StructType columns = relation.dataSchema();
    StructType strings = asStrings(columns);
    boolean lastTakesRest =
        Stream.of(table.properties(), storage.properties())
            .anyMatch(
                all ->
                    all.get("serialization.last.column.takes.rest").exists(Boolean::parseBoolean));
    strings = lastTakesRest ? strings : strings.add(SURPLUS, DataTypes.StringType);
    return new UnparsedValues(
        columns,
        reader(relation, serDe(table, storage, columns), columns),
        reader(relation, serDe(table, storage, strings), strings));
  }

  /** What Brigade wrote came from rows of the table, and holds nothing that they lack. */
  @Override
  public boolean appliesTo(String fileName) {
    return !WriteId.isIn(fileName);
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) {
    scala.collection.Iterator<InternalRow> rows = typed.apply(file);
    scala.collection.Iterator<InternalRow> texts = asText.apply(file);
    while (texts.hasNext() && rows.hasNext()) {
      InternalRow text = texts.next();
      InternalRow row = rows.next();
      for (int i = 0; i < text.numFields(); i++) {
        boolean isDeclared = i < columns.length();
        if (!text.isNullAt(i)
            && (!isDeclared || row.isNullAt(i))
            && text.getUTF8String(i).trim().numBytes() > 0) {
          String shown =
              "has the value '" + text.getUTF8String(i).substring(0, SHOWN_CHARACTERS) + "'";
          return Optional.of(
              isDeclared
                  ? shown + " in the column " + columns.apply(i).name() + ", which does not parse"
                  : shown + " after the table's last column");
        }
      }
    }
    return texts.hasNext() || rows.hasNext()
        ? Optional.of("has malformed lines that a reader drops")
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
    return format.buildReaderWithPartitionValues(
        relation.sparkSession(),
        columns,
        new StructType(),
        columns,
        Interop.emptySeq(),
        relation.options(),
        relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options()));
  }
}
