package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ThriftServerTest {
  private static Installation spark;
  private static Server server;
  private static int port;
  private static int uiPort;

  @BeforeAll
  static void startServer() throws Exception {
    port = Loopback.freePort();
    uiPort = Loopback.freePort();
    spark =
        new Installation(Build.BRIGADE, "thrift")
            .set("spark.ui.enabled", true)
            .set("spark.ui.port", uiPort);
    server =
        Server.start(
            spark,
            "thriftserver",
            port,
            "--hiveconf",
            "hive.server2.thrift.bind.host=" + Loopback.HOST,
            "--hiveconf",
            "hive.server2.thrift.port=" + port);
  }

  @AfterAll
  static void stopServer() throws Exception {
    server.close();
  }

  @Test
  void beelineRunsTheScript() throws Exception {
    Command beeline =
        spark.command(
            "bin/beeline",
            "-u",
            "jdbc:hive2://" + Loopback.HOST + ":" + port,
            "-n",
            System.getProperty("user.name"),
            "--silent=true",
            "--showHeader=false",
            "--outputformat=tsv2");
    // With -f, beeline mixes its prompt into the rows.
    Files.readAllLines(Transcript.SCRIPT).forEach(statement -> beeline.arguments("-e", statement));
    new Transcript(beeline.succeed().output()).assertBucketingWorked();
  }

  @Test
  void environmentPageNamesBrigade() throws Exception {
    String applications = "/api/v1/applications/";
    String id = Loopback.getJson(uiPort, applications).get(0).get("id").asText();
    Map<String, String> shown = new HashMap<>();
    for (JsonNode table : Loopback.getJson(uiPort, applications + id + "/environment")) {
      table.forEach(entry -> shown.put(entry.path(0).asText(), entry.path(1).asText()));
    }
    assertThat(shown).containsKey("spark.brigade.version");
    assertThat(shown.get("spark.brigade.version")).contains(Build.VERSION);
  }
}
