package org.apache.spark.brigade.assembly;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** HDFS and YARN with one node each, in this JVM and on loopback. */
final class MiniHadoop implements AutoCloseable {
  private static final List<String> RESOURCE_MANAGER_ADDRESSES =
      List.of(
          YarnConfiguration.RM_ADDRESS,
          YarnConfiguration.RM_SCHEDULER_ADDRESS,
          YarnConfiguration.RM_ADMIN_ADDRESS,
          YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS,
          YarnConfiguration.RM_WEBAPP_ADDRESS);

  private final Path folder = Build.newFolder("hadoop");
  private final MiniDFSCluster hdfs;
  private final MiniYARNCluster yarn;

  MiniHadoop() throws IOException {
    // Spark ignores a block's host when its name is "localhost".
    hdfs =
        new MiniDFSCluster.Builder(new Configuration(), folder.resolve("hdfs").toFile())
            .hosts(new String[] {Loopback.HOST})
            .build();

    Configuration site = new Configuration(false);
    site.set("fs.defaultFS", hdfs.getURI().toString());
    site.setInt("dfs.replication", 1);
    for (String key : RESOURCE_MANAGER_ADDRESSES) {
      site.set(key, Loopback.HOST + ":" + Loopback.freePort());
    }
    try (OutputStream file =
        Files.newOutputStream(Files.createDirectory(confFolder()).resolve("core-site.xml"))) {
      site.writeXml(file);
    }
    // Defaults in yarn-default.xml would otherwise win over core-site.xml.
    Files.copy(confFolder().resolve("core-site.xml"), confFolder().resolve("yarn-site.xml"));

    System.setProperty("test.build.data", folder.toString());
    yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(yarnSettings(site));
    yarn.start();
  }

  Path confFolder() {
    return folder.resolve("conf");
  }

  FileSystem fileSystem() throws IOException {
    return hdfs.getFileSystem();
  }

  @Override
  public void close() {
    yarn.stop();
    hdfs.close();
  }

  private static Configuration yarnSettings(Configuration site) {
    Configuration settings = new YarnConfiguration();
    site.forEach(entry -> settings.set(entry.getKey(), entry.getValue()));
    settings.setBoolean(YarnConfiguration.YARN_MINICLUSTER_FIXED_PORTS, true);
    settings.setBoolean(YarnConfiguration.YARN_MINICLUSTER_USE_RPC, true);
    for (String daemon : List.of("resourcemanager", "nodemanager")) {
      settings.set("yarn." + daemon + ".hostname", Loopback.HOST);
      settings.set("yarn." + daemon + ".bind-host", Loopback.HOST);
    }
    settings.setInt(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 128);
    settings.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 200);
    settings.setBoolean(YarnConfiguration.NM_DISK_HEALTH_CHECK_ENABLE, false);
    settings.setInt(YarnConfiguration.DEBUG_NM_DELETE_DELAY_SEC, 600);
    settings.set("yarn.scheduler.capacity.root.queues", "default");
    settings.setInt("yarn.scheduler.capacity.root.default.capacity", 100);
    settings.setInt("yarn.scheduler.capacity.maximum-am-resource-percent", 1);
    return settings;
  }
}
