package org.apache.spark.brigade.worker;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.brigade.engine.DuckDb;
import org.apache.spark.brigade.engine.Jdbc;
import org.apache.spark.brigade.engine.Worker;

/** The in-memory database behind {@link DuckDb}. It downloads no extensions. */
public final class DuckDbWorker {
  private DuckDbWorker() {}

  public static void main(String[] arguments) throws Exception {
    Worker.serve(DuckDbWorker::open);
  }

  private static Worker.Session open() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings);
    return sql -> Jdbc.run(connection, sql, results -> Map.of());
  }
}
