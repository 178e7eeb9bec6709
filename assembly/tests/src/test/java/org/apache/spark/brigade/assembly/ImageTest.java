package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Builds the image with buildah on a base made by debootstrap, so it needs root but neither a
 * container engine nor an image registry.
 */
@Tag("slow")
@EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = "needs root")
class ImageTest {
  private static Path folder;

  @BeforeAll
  static void buildImage() throws Exception {
    folder = Build.newFolder("image");
    new Command(
            folder,
            "debootstrap",
            "--variant=minbase",
            "--include=openjdk-17-jre-headless",
            "bookworm",
            "debian")
        .succeed();
    buildah("from", "--name", "debian", "scratch").succeed();
    buildah("add", "debian", "debian", "/").succeed();
    buildah("config", "--env", "PATH=/usr/sbin:/usr/bin", "debian").succeed();
    buildah("commit", "--rm", "debian", "localhost/java").succeed();
    buildah(
            "bud",
            "--pull-never",
            "--build-arg",
            "BASE_IMAGE=localhost/java",
            "--tag",
            "localhost/brigade",
            "--file",
            Build.BRIGADE.resolve("kubernetes/dockerfiles/brigade/Dockerfile"),
            Build.BRIGADE)
        .succeed();
    buildah("from", "--pull-never", "--name", "brigade", "localhost/brigade").succeed();
    buildah("copy", "brigade", Transcript.SCRIPT, "/tmp/script.sql").succeed();
  }

  @AfterAll
  static void freeTheDisk() throws Exception {
    new Command(folder, "rm", "-rf", "--one-file-system", "debian", "storage").succeed();
  }

  @Test
  void followsTheConventionsOfTheOfficialImage() throws Exception {
    assertThat(
            buildah("inspect", "--format", "{{.OCIv1.Config.Entrypoint}}", "brigade")
                .succeed()
                .output())
        .contains("[/opt/entrypoint.sh]");
    String program =
        "id -u; id -un; pwd; printenv SPARK_HOME; touch file; python3 -c 'print(6 * 7)'";
    assertThat(run("/opt/entrypoint.sh", "sh", "-ec", program).succeed().output().lines())
        .containsExactly("185", "spark", "/opt/spark/work-dir", "/opt/spark", "42");
  }

  @Test
  void namesAUserThatTheClusterPicked() throws Exception {
    assertThat(
            buildah(
                    "run",
                    "--user",
                    "4321:0",
                    "brigade",
                    "--",
                    "/opt/entrypoint.sh",
                    "sh",
                    "-ec",
                    "touch other; id -un")
                .succeed()
                .output())
        .isEqualToIgnoringNewLines("spark");
  }

  @Test
  void daemonsCanLogAndHadoopsToolsAreFound() throws Exception {
    run(
            "sh",
            "-ec",
            "touch /opt/spark/logs/a /opt/spark/work/a; command -v kinit; mkdir bin; ln -s /bin/echo bin/hadoop")
        .succeed();
    assertThat(
            run(
                    "HADOOP_HOME=/opt/spark/work-dir",
                    "/opt/entrypoint.sh",
                    "printenv",
                    "SPARK_DIST_CLASSPATH")
                .succeed()
                .output())
        .isEqualToIgnoringNewLines("classpath");
  }

  @Test
  void driverRunsTheScript() throws Exception {
    Command driver =
        run(
            "SPARK_DRIVER_BIND_ADDRESS=" + Loopback.HOST,
            "/opt/entrypoint.sh",
            "driver",
            "--master",
            "local[2]",
            "--conf",
            "spark.ui.enabled=false",
            "--class",
            "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver",
            "spark-internal",
            "-f",
            "/tmp/script.sql");
    new Transcript(driver.succeed().output()).assertBucketingWorked();
  }

  @Test
  void executorCallsItsDriver() throws Exception {
    try (ServerSocket driver = new ServerSocket(0, 1, InetAddress.getByName(Loopback.HOST))) {
      Future<Integer> firstByte =
          ForkJoinPool.commonPool()
              .submit(
                  () -> {
                    try (driver;
                        Socket executor = driver.accept()) {
                      return executor.getInputStream().read();
                    }
                  });
      String errors =
          run(
                  "SPARK_DRIVER_URL=spark://CoarseGrainedScheduler@"
                      + Loopback.HOST
                      + ":"
                      + driver.getLocalPort(),
                  "SPARK_APPLICATION_ID=application",
                  "SPARK_EXECUTOR_ID=1",
                  "SPARK_EXECUTOR_CORES=1",
                  "SPARK_EXECUTOR_MEMORY=512m",
                  "SPARK_RESOURCE_PROFILE_ID=0",
                  "SPARK_EXECUTOR_POD_IP=" + Loopback.HOST,
                  "SPARK_EXECUTOR_POD_NAME=pod",
                  "SPARK_EXECUTOR_LIBRARY_PATH=/opt/native",
                  "SPARK_JAVA_OPT_0=-XshowSettings:properties",
                  "SPARK_JAVA_OPT_10=-Dorder=the last",
                  "SPARK_JAVA_OPT_2=-Dorder=earlier",
                  "/opt/entrypoint.sh",
                  "executor")
              .refusal();
      assertThat(errors).contains("order = the last", "java.library.path = /opt/native");
      assertThat(firstByte).succeedsWithin(Duration.ofSeconds(1)).isNotEqualTo(-1);
    }
  }

  /** Runs variable assignments and a command as the image's user. Buildah skips the entry point. */
  private static Command run(Object... words) {
    return buildah(
            "run",
            "brigade",
            "--",
            "env",
            "SPARK_LOCAL_IP=" + Loopback.HOST,
            "JAVA_TOOL_OPTIONS=" + Installation.JVM_OPTIONS)
        .arguments(words);
  }

  private static Command buildah(Object... arguments) {
    return new Command(
            folder,
            "buildah",
            "--storage-driver",
            "vfs",
            "--root",
            folder.resolve("storage"),
            "--runroot",
            folder.resolve("state"))
        .environment("BUILDAH_ISOLATION", "chroot")
        .arguments(arguments);
  }
}
