package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.spark.brigade.assembly.job.ConnectJob;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ConnectServerTest {
  @Test
  void jvmClientRunsTheScriptAndBindsParameters() throws Exception {
    int port = Loopback.freePort();
    Installation spark =
        new Installation(Build.BRIGADE, "connect")
            .set("spark.connect.grpc.binding.address", Loopback.HOST)
            .set("spark.connect.grpc.binding.port", port);
    Path transcript = spark.folder().resolve("transcript");
    Path jars = Build.BRIGADE.resolve("jars");
    Path client =
        jars.resolve("connect-repl/spark-connect-client-jvm_2.13-" + Build.SPARK_VERSION + ".jar");

    try (Server server = Server.start(spark, "connect-server", port)) {
      new Command(spark.folder(), "java", "@" + Build.ROOT.resolve("build/spark-jvm-options"))
          .environment("JAVA_TOOL_OPTIONS", Installation.JVM_OPTIONS)
          .arguments("-cp", client + ":" + jars + "/*:" + Build.JOBS, ConnectJob.class.getName())
          .arguments("sc://" + Loopback.HOST + ":" + port, Transcript.SCRIPT, transcript)
          .succeed();
    }
    Transcript.read(transcript).assertBucketingWorked();
    assertThat(Transcript.read(transcript).step("frames")).containsExactly("4 40");
    assertThat(Transcript.read(transcript).step("parameters")).containsExactly("1 2 3 4 5 6 7");
  }
}
