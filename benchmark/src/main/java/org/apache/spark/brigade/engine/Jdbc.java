package org.apache.spark.brigade.engine;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs and times a statement over JDBC. */
public final class Jdbc {
  /** Reads what an engine has counted, once a query's last row is fetched. */
  public interface MetricReader {
    Map<Metric, Long> read(ResultSet results) throws SQLException;
  }

  private Jdbc() {}

  public static Result run(Connection connection, String sql, MetricReader metrics)
      throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return new Result(List.of(), List.of(), "", since(start), Map.of());
      }
      ResultSet results = statement.getResultSet();
      List<String> columns = new ArrayList<>();
      for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
        columns.add(results.getMetaData().getColumnLabel(column));
      }
      List<List<String>> rows = new ArrayList<>();
      while (results.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= columns.size(); column++) {
          row.add(Objects.toString(results.getObject(column), Result.NULL));
        }
        rows.add(row);
      }
      return new Result(columns, rows, "", since(start), metrics.read(results));
    }
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
