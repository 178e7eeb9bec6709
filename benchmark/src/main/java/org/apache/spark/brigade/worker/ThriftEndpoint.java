package org.apache.spark.brigade.worker;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportException;

/** Serves a metastore's handler on loopback alone. Hive 2.3's own server binds every address. */
public final class ThriftEndpoint {
  private ThriftEndpoint() {}

  public static void serve(ThriftHiveMetastore.Iface handler, int port) throws TTransportException {
    TThreadPoolServer.Args server =
        new TThreadPoolServer.Args(
            new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
    server.processor(new ThriftHiveMetastore.Processor<>(handler));
    System.out.println(Metastore.READY);
    new TThreadPoolServer(server).serve();
  }
}
