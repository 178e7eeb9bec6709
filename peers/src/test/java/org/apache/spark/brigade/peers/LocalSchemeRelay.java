package org.apache.spark.brigade.peers;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.GetTableResult;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.spark.brigade.worker.ThriftEndpoint;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/**
 * Passes every call on to a metastore, and changes {@code file:/} to {@code local:///} in the
 * locations of the tables and partitions that it returns. The arguments are the relay's port and
 * the metastore's URI.
 *
 * <p>Trino 476 needs this. Its local file system lists every file under {@code local:///}, and its
 * Hive connector skips files that are not under the table's location, so a {@code file:} table
 * reads as empty.
 */
public final class LocalSchemeRelay {
  private LocalSchemeRelay() {}

  public static void main(String[] arguments) throws TException {
    URI metastore = URI.create(arguments[1]);
    Object relay =
        Proxy.newProxyInstance(
            LocalSchemeRelay.class.getClassLoader(),
            new Class<?>[] {ThriftHiveMetastore.Iface.class},
            (proxy, method, values) -> forward(metastore, method, values));
    ThriftEndpoint.serve((ThriftHiveMetastore.Iface) relay, Integer.parseInt(arguments[0]));
  }

  private static Object forward(URI metastore, Method method, Object[] values) throws Throwable {
    try (TSocket socket = new TSocket(metastore.getHost(), metastore.getPort())) {
      socket.open();
      Object reply =
          method.invoke(new ThriftHiveMetastore.Client(new TBinaryProtocol(socket)), values);
      changeSchemes(reply);
      return reply;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private static void changeSchemes(Object reply) {
    if (reply instanceof List<?> items) {
      items.forEach(LocalSchemeRelay::changeSchemes);
    } else if (reply instanceof GetTableResult result) {
      changeScheme(result.getTable().getSd());
    } else if (reply instanceof Partition partition) {
      changeScheme(partition.getSd());
    }
  }

  private static void changeScheme(StorageDescriptor storage) {
    storage.setLocation(storage.getLocation().replaceFirst("^file:/+", "local:///"));
  }
}
