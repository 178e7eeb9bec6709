package org.apache.spark.brigade.worker;

import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.thrift.TException;

/** The process behind {@link org.apache.spark.brigade.engine.Metastore#bundledWith}. */
public final class Hive2MetastoreServer {
  private Hive2MetastoreServer() {}

  public static void main(String[] arguments) throws TException {
    HiveConf conf = new HiveConf();
    conf.set("fs.file.impl", NioFileSystem.class.getName());
    ThriftEndpoint.serve(
        HiveMetaStore.newRetryingHMSHandler("brigade", conf, false),
        Integer.parseInt(arguments[0]));
  }
}
