package org.apache.spark.brigade.engine;

import io.trino.jdbc.TrinoResultSet;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;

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
    try {
      return Jdbc.run(connection, sql, Trino::metrics);
    } catch (SQLException e) {
      throw new IllegalStateException(sql + "\nfailed in Trino with " + e.getMessage(), e);
    }
  }

  private static Map<Metric, Long> metrics(ResultSet results) throws SQLException {
    return Map.of(
        Metric.PEAK_MEMORY, results.unwrap(TrinoResultSet.class).getStats().getPeakMemoryBytes());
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
