package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class StandaloneTest {
  private static Server master;
  private static String masterUrl;

  @BeforeAll
  static void startMaster() throws Exception {
    int port = Loopback.freePort();
    masterUrl = "spark://" + Loopback.HOST + ":" + port;
    Installation spark =
        new Installation(Build.BRIGADE, "master").set("spark.master.rest.enabled", false);
    master =
        Server.start(
            spark, "master", port, "--host", Loopback.HOST, "--port", port, "--webui-port", 0);
  }

  @AfterAll
  static void stopMaster() throws Exception {
    master.close();
  }

  @Test
  void sparkSqlRunsOnAWorker() throws Exception {
    try (Server worker = startWorker(Build.BRIGADE)) {
      new Transcript(sparkSql("-f", Transcript.SCRIPT).succeed().output()).assertBucketingWorked();
    }
  }

  @Test
  void stockExecutorsFailTheFirstQuery() throws Exception {
    try (Server worker = startWorker(Build.STOCK)) {
      assertThat(sparkSql("-e", "SELECT sum(id) FROM range(10)").refusal())
          .contains("BRIGADE_EXECUTOR_MISMATCH");
    }
  }

  private static Server startWorker(Path home) throws Exception {
    int port = Loopback.freePort();
    return Server.start(
        new Installation(home, "worker"),
        "worker",
        port,
        masterUrl,
        "--host",
        Loopback.HOST,
        "--port",
        port,
        "--webui-port",
        0,
        "--cores",
        2,
        "--memory",
        "1g");
  }

  private static Command sparkSql(Object... arguments) throws IOException {
    return new Installation(Build.BRIGADE, "standalone")
        .set("spark.master", masterUrl)
        .command("bin/spark-sql", arguments);
  }
}
