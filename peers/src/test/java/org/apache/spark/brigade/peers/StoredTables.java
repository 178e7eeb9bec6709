package org.apache.spark.brigade.peers;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** Tables as the shared metastore holds them, with none of the defaults that a client fills in. */
final class StoredTables {
  private static final String DATABASE = "default";

  private StoredTables() {}

  static Table get(String name) throws IOException, TException {
    try (TSocket socket = connect()) {
      return client(socket).get_table_req(new GetTableRequest(DATABASE, name)).getTable();
    }
  }

  static void replace(Table table) throws IOException, TException {
    try (TSocket socket = connect()) {
      client(socket).alter_table(DATABASE, table.getTableName(), table);
    }
  }

  private static TSocket connect() throws IOException, TTransportException {
    URI uri = URI.create(Peers.metastore().uri());
    TSocket socket = new TSocket(uri.getHost(), uri.getPort());
    socket.open();
    return socket;
  }

  private static ThriftHiveMetastore.Client client(TSocket socket) {
    return new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
  }
}
