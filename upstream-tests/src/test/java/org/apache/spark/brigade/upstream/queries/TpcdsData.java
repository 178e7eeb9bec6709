package org.apache.spark.brigade.upstream.queries;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.benchmark.TPCDSSchemaHelper;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;

/**
 * TPC-DS data at scale factor 0.01. Two dimensions do not shrink with the scale and would take most
 * of the time, so they are cut down. Every foreign key still has its row.
 */
final class TpcdsData {
  private static final double SCALE = 0.01;

  /** These rows hold every combination of the columns that the queries filter on. */
  private static final int DEMOGRAPHICS = 19_600;

  /** The rows of date_dim for the years 1990 to 2005. */
  private static final int FIRST_DATE = 32_872;

  private static final int LAST_DATE = 38_715;

  private TpcdsData() {}

  static Dataset<Row> generate(SparkSession spark, String name) throws IOException {
    StructType schema = TPCDSSchemaHelper.getTableColumns().apply(name);
    String[] columns = schema.fieldNames();
    Path file = Utils.createTempDir().toPath().resolve(name);
    try (BufferedWriter writer = Files.newBufferedWriter(file)) {
      for (List<List<String>> rowAndChildren : results(Table.getTable(name))) {
        List<String> row = rowAndChildren.get(0);
        for (int column = 0; column < columns.length; column++) {
          writer.write(text(columns[column], row.get(column)));
          writer.write(column < columns.length - 1 ? '|' : '\n');
        }
      }
    }
    return spark
        .read()
        .schema(CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema))
        .option("sep", "|")
        .csv(file.toString());
  }

  private static Results results(Table table) {
    Session session = Session.getDefaultSession().withScale(SCALE).withTable(table);
    return switch (table) {
      case CUSTOMER_DEMOGRAPHICS -> Results.constructResults(table, 1, DEMOGRAPHICS, session);
      case DATE_DIM -> Results.constructResults(table, FIRST_DATE, LAST_DATE, session);
      default -> Results.constructResults(table, session);
    };
  }

  private static String text(String column, String value) {
    if (value == null) {
      return "";
    }
    return column.endsWith("_cdemo_sk")
        ? String.valueOf((Integer.parseInt(value) - 1) % DEMOGRAPHICS + 1)
        : value;
  }
}
