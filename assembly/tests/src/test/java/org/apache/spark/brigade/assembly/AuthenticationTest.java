package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.spark.brigade.assembly.job.StreamRequestJob;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticationTest {
  /** Spark authenticates by SASL, or by a protocol of its own where it also encrypts. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnauthenticatedClientGetsNoStream(boolean encrypted) throws Exception {
    Installation spark =
        new Installation(Build.BRIGADE, "authentication")
            .set("spark.authenticate", true)
            .set("spark.network.crypto.enabled", encrypted);
    Path file = Build.write(spark.folder().resolve("added.txt"), "for executors only");
    Path report = spark.folder().resolve("report");

    spark.submit(StreamRequestJob.class, file, report).succeed();

    assertThat(Transcript.read(report).step("authenticated")).containsExactly("for executors only");
    assertThat(Transcript.read(report).step("unauthenticated"))
        .singleElement()
        .asString()
        .startsWith("failed: ")
        .containsIgnoringCase("authenticat");
  }
}
