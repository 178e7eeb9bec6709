package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MakeDistributionTest {
  private static final String SCRIPT = "dev/make-distribution.sh";

  private Checkout checkout;

  @BeforeEach
  void copyRepository() throws Exception {
    checkout = Checkout.create();
  }

  @Test
  void refusesAnotherVersionOfSpark() throws Exception {
    Path base = checkout.folder().resolve("old spark");
    Build.write(base.resolve("jars/spark-core_2.12-3.5.1.jar"), "");
    assertThat(checkout.command(SCRIPT, "--base", base).refusal())
        .contains("is Spark 3.5.1, and Brigade needs Spark " + Build.SPARK_VERSION);
  }

  @Test
  void refusesWhatIsNoSpark() throws Exception {
    Path text = Build.write(checkout.folder().resolve("notes/text"), "not a tarball\n".repeat(100));
    assertThat(checkout.command(SCRIPT, "--base", text).refusal()).contains("is not a tarball");
    assertThat(checkout.command(SCRIPT, "--base", text.getParent()).refusal())
        .contains("is not a Spark");
    assertThat(checkout.command(SCRIPT, "--base", "absent").refusal())
        .contains("'absent' does not exist");
  }

  @Test
  void namesMissingTools() throws Exception {
    Path path =
        checkout.pathOf("bash", "dirname", "git", "gzip", "java", "sha256sum", "sha512sum", "tar");
    assertThat(checkout.command(SCRIPT).environment("PATH", path).refusal())
        .contains("not on the PATH: javac mvn");
  }

  @Test
  @Tag("slow")
  void secondBuildKeepsItsBaseAndGivesTheSameJars() throws Exception {
    Path base = checkout.folder().resolve("base");
    new Command(checkout.folder(), "cp", "--archive", "--link", Build.STOCK, base).succeed();
    new Command(
            checkout.folder(),
            "rm",
            "-r",
            "base/kubernetes/dockerfiles/brigade",
            "base/sbin/make-brigade-yarn-archive.sh")
        .succeed();
    Build.write(base.resolve("yarn/shuffle-service.jar"), "shuffle");
    Build.write(base.resolve("R/lib/package.zip"), "R");
    new Command(checkout.folder(), "tar", "cf", "base.tar", "base").succeed();
    // The first build has passed these checks, and they change no byte.
    Build.write(
        checkout.root().resolve(".mvn/maven.config"), "-Derrorprone.skip\n-Djapicmp.skip\n");

    checkout.command(SCRIPT, "--base", "base.tar").succeed();

    Path dist = checkout.root().resolve("dist");
    List<String> changed = new ArrayList<>();
    for (String file : Build.walk(dist)) {
      if (!Files.exists(base.resolve(file))
          || Files.mismatch(base.resolve(file), dist.resolve(file)) >= 0) {
        changed.add(file);
      }
    }
    List<String> jars =
        Stream.of("catalyst", "sql", "hive")
            .map(name -> "jars/spark-" + name + "_2.13-" + Build.SPARK_VERSION + ".jar")
            .toList();
    assertThat(Build.walk(dist)).containsAll(Build.walk(base));
    assertThat(changed)
        .containsAll(jars)
        .filteredOn(file -> !jars.contains(file) && !file.contains("brigade"))
        .containsExactlyInAnyOrder("NOTICE", "RELEASE", "bin/spark-submit");
    assertThat(jars)
        .allSatisfy(
            jar ->
                assertThat(Files.mismatch(dist.resolve(jar), Build.BRIGADE.resolve(jar)))
                    .as("first difference in %s", jar)
                    .isEqualTo(-1));
    assertThat(checkout.command("build/add-brigade", dist).refusal()).contains("is not Apache's");
  }
}
