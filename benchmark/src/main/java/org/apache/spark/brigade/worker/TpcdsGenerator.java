package org.apache.spark.brigade.worker;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Generates one TPC-DS table, as in Spark's {@code TPCDSSchema} but with all text as STRING. */
record TpcdsGenerator(String name, double scale) implements TableGenerator {
  private static final Map<String, String> SPARK_COLUMN_NAMES =
      Map.of(
          "c_last_review_date_sk", "c_last_review_date",
          "p_response_targe", "p_response_target",
          "s_tax_precentage", "s_tax_percentage");

  @Override
  public StructType schema() {
    StructType schema = new StructType();
    for (Column column : Table.getTable(name).getColumns()) {
      String columnName = SPARK_COLUMN_NAMES.getOrDefault(column.getName(), column.getName());
      schema = schema.add(columnName, typeOf(column.getType()));
    }
    return schema;
  }

  @Override
  public Stream<Row> rows(int part, int parts) {
    Table table = Table.getTable(name);
    Session session =
        Session.getDefaultSession()
            .withScale(scale)
            .withTable(table)
            .withParallelism(parts)
            .withChunkNumber(part);
    Column[] columns = table.getColumns();
    return StreamSupport.stream(Results.constructResults(table, session).spliterator(), false)
        .map(rowAndChildren -> parse(columns, rowAndChildren.get(0)));
  }

  private static Row parse(Column[] columns, List<String> texts) {
    Object[] values = new Object[columns.length];
    for (int index = 0; index < columns.length; index++) {
      String text = texts.get(columns[index].getPosition());
      // An empty field of dsdgen's files stands for NULL.
      if (text != null && !text.isEmpty()) {
        values[index] = valueOf(columns[index].getType(), text);
      }
    }
    return RowFactory.create(values);
  }

  private static DataType typeOf(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> DataTypes.IntegerType;
      case DECIMAL ->
          DataTypes.createDecimalType(
              type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case DATE -> DataTypes.DateType;
      case CHAR, VARCHAR, TIME -> DataTypes.StringType;
    };
  }

  private static Object valueOf(ColumnType type, String text) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> Integer.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case CHAR, VARCHAR, TIME -> text;
    };
  }
}
