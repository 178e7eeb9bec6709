package org.apache.spark.brigade.peers;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.spark.brigade.worker.NioFileSystem;
import org.apache.spark.brigade.worker.ThriftEndpoint;
import org.apache.thrift.TException;

/** A Hive 4.1 metastore on the given port. */
public final class Hive4MetastoreServer {
  private Hive4MetastoreServer() {}

  public static void main(String[] arguments) throws TException {
    Configuration conf = MetastoreConf.newMetastoreConf();
    conf.set("fs.file.impl", NioFileSystem.class.getName());
    ThriftEndpoint.serve(
        HMSHandlerProxyFactory.getProxy(conf, new HMSHandler("brigade", conf), false),
        Integer.parseInt(arguments[0]));
  }
}
