package org.apache.spark.brigade.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Trino servers on loopback, with one catalog, {@code hive}. The first is the coordinator. */
final class TrinoCluster implements AutoCloseable {
  private final List<ChildProcess> nodes = new ArrayList<>();
  private final int coordinatorPort;

  TrinoCluster(TrinoRelease release, Path folder, Jvm jvm, int size, Metastore metastore)
      throws IOException {
    // Loading every plug-in would take most of the start-up time.
    Path plugins = Files.createDirectories(folder.resolve("plugin"));
    Files.createSymbolicLink(plugins.resolve("hive"), release.home().resolve("plugin/hive"));
    coordinatorPort = Loopback.freePort();
    for (int index = 0; index < size; index++) {
      Path node = folder.resolve("node" + index);
      Path catalogs = Files.createDirectories(node.resolve("etc/catalog"));
      Files.writeString(node.resolve("etc/config.properties"), nodeSettings(index, size, plugins));
      Files.writeString(catalogs.resolve("hive.properties"), catalogSettings(release, metastore));
      nodes.add(launch(release, node, jvm));
    }
  }

  String jdbcUrl() {
    return "jdbc:trino://" + Loopback.HOST + ":" + coordinatorPort + "/hive/default";
  }

  private String nodeSettings(int index, int size, Path plugins) throws IOException {
    return String.join(
        "\n",
        "coordinator=" + (index == 0),
        "discovery.uri=http://" + Loopback.HOST + ":" + coordinatorPort,
        "http-server.http.port=" + (index == 0 ? coordinatorPort : Loopback.freePort()),
        "http-server.log.enabled=false",
        "node.bind-ip=" + Loopback.HOST,
        "node.environment=brigade",
        "node.external-address=" + Loopback.HOST,
        "node.id=node" + index,
        "node.internal-address=" + Loopback.HOST,
        "plugin.dir=" + plugins,
        "query-manager.required-workers=" + size);
  }

  private static String catalogSettings(TrinoRelease release, Metastore metastore) {
    return String.join(
        "\n",
        "connector.name=hive",
        "hive.metastore.uri=" + metastore.uri(),
        "hive.non-managed-table-writes-enabled=true",
        "hive.security=allow-all",
        String.join("\n", release.catalogSettings()));
  }

  private static ChildProcess launch(TrinoRelease release, Path node, Jvm jvm) throws IOException {
    List<String> arguments =
        List.of(
            "-XX:+UseG1GC",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=etc/config.properties",
            "-cp",
            release.home().resolve("lib/*").toString(),
            "io.trino.server.TrinoServer");
    ProcessBuilder builder = new ProcessBuilder(jvm.command(release.javaHome(), arguments));
    // The Hive connector's AWS client would otherwise look for an instance metadata service.
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    ChildProcess process = ChildProcess.server(builder, node);
    process.awaitLog("SERVER STARTED");
    return process;
  }

  @Override
  public void close() {
    nodes.forEach(ChildProcess::close);
  }
}
