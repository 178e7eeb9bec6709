package org.apache.spark.brigade.engine;

import io.trino.jdbc.TrinoResultSet;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A Trino cluster of our own, and one session with it. */
public final class Trino implements Engine {
  private final TrinoCluster cluster;
  private final Connection connection;

  public Trino(TrinoRelease release, Path folder, Jvm jvm, int nodes, Metastore metastore)
      throws IOException {
    cluster = new TrinoCluster(release, folder, jvm, nodes, metastore);
    try {
      connection = DriverManager.getConnection(cluster.jdbcUrl(), "brigade", null);
    } catch (SQLException e) {
      cluster.close();
      throw new IOException(e);
    }
  }

  @Override
  public Result run(String sql) {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        return read(statement.getResultSet(), start);
      }
      return new Result(List.of(), List.of(), "", since(start), Map.of());
    } catch (SQLException e) {
      throw new IllegalStateException(sql + "\nfailed in Trino with " + e.getMessage(), e);
    }
  }

  private static Result read(ResultSet results, long start) throws SQLException {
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
    long peakMemory = results.unwrap(TrinoResultSet.class).getStats().getPeakMemoryBytes();
    return new Result(columns, rows, "", since(start), Map.of(Metric.PEAK_MEMORY, peakMemory));
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  @Override
  public void close() {
    try (cluster) {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
