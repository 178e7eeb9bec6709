package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * The metastore's storage for a long run, in which no table is dropped. It remembers tables,
 * because reading one from Derby is slow, and a statement asks for its table many times.
 */
public final class CachingObjectStore extends ObjectStore {
  private static final Map<List<String>, Table> TABLES = new ConcurrentHashMap<>();

  @Override
  public Table getTable(String database, String name) throws MetaException {
    List<String> key = List.of(database, name);
    Table table = TABLES.get(key);
    if (table == null) {
      table = super.getTable(database, name);
      if (table == null) {
        return null;
      }
      TABLES.put(key, table);
    }
    return table.deepCopy();
  }

  @Override
  public void alterTable(String database, String name, Table table)
      throws InvalidObjectException, MetaException {
    super.alterTable(database, name, table);
    TABLES.clear();
  }

  @Override
  public void rollbackTransaction() {
    super.rollbackTransaction();
    TABLES.clear();
  }
}
