package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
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
        .contains("is Spark 3.5.1, and Brigade needs Spark " + Build.BASE_VERSION);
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
  void refusesABaseWhoseOwnJarsAreNotApaches() throws Exception {
    Path base = linkedCopyOfBase();
    Path repl = base.resolve("jars/spark-repl_2.13-" + Build.BASE_VERSION + ".jar");
    Files.delete(repl);
    Build.write(repl, "a vendor's");
    assertThat(checkout.command(SCRIPT, "--base", base).refusal())
        .contains(repl.getFileName() + ": FAILED", "are not Apache's");
  }

  @Test
  void refusesAnEarlierBrigadeAsItsBase() throws Exception {
    Path base = linkedCopyOfBase();
    Files.deleteIfExists(base.resolve("RELEASE"));
    Build.write(base.resolve("RELEASE"), "Spark\nBrigade 0.2.0\n");
    assertThat(checkout.command(SCRIPT, "--base", base).refusal()).contains("is Brigade");
  }

  @Test
  @Tag("slow")
  void anotherBaseKeepsItsOwnFilesAndGivesTheSameJars() throws Exception {
    Path base = linkedCopyOfBase();
    Build.write(base.resolve("yarn/shuffle-service.jar"), "shuffle");
    Build.write(base.resolve("R/lib/package.zip"), "R");
    Build.write(base.resolve("jars/postgresql-42.7.7.jar"), "a driver");
    Build.write(base.resolve("jars/log4j-core-2.99.0.jar"), "a later release");
    new Command(checkout.folder(), "tar", "cf", "base.tar", "base").succeed();
    // The first build has passed these checks, and they change no byte.
    Build.write(
        checkout.root().resolve(".mvn/maven.config"), "-Derrorprone.skip\n-Djapicmp.skip\n");

    assertThat(checkout.command(SCRIPT, "--base", "base.tar").succeed().errors())
        .contains("which are left out: log4j-core-2.99.0.jar postgresql-42.7.7.jar\n");

    Path dist = checkout.root().resolve("dist");
    assertThat(differences(base, dist))
        .filteredOn(file -> !file.startsWith("jars/") && !file.contains("brigade"))
        .containsExactlyInAnyOrder(
            "LICENSE",
            "NOTICE",
            "RELEASE",
            "bom.cdx.json",
            "bin/spark-submit",
            "yarn/shuffle-service.jar");
    assertThat(differences(Build.BRIGADE, dist))
        .filteredOn(file -> file.matches("jars/.*|RELEASE|bom.cdx.json"))
        .isEmpty();

    Path pins = checkout.root().resolve("assembly/jars.sha256");
    Files.writeString(
        pins, Files.readString(pins).replaceFirst("\\w+(?=  jars/lz4)", "0".repeat(64)));
    assertThat(checkout.command("build/replace-jars", base).refusal())
        .contains("jars/lz4-java", "are not the pinned ones");
  }

  private Path linkedCopyOfBase() throws Exception {
    Path base = checkout.folder().resolve("base");
    new Command(checkout.folder(), "cp", "--archive", "--link", Build.base(), base).succeed();
    return base;
  }

  /** Returns the files that one of the folders lacks, or whose bytes differ. */
  private static Set<String> differences(Path one, Path other) throws IOException {
    Set<String> files = new TreeSet<>(Build.walk(one));
    files.addAll(Build.walk(other));
    Set<String> different = new TreeSet<>();
    for (String file : files) {
      if (!Files.exists(one.resolve(file))
          || !Files.exists(other.resolve(file))
          || Files.mismatch(one.resolve(file), other.resolve(file)) >= 0) {
        different.add(file);
      }
    }
    return different;
  }
}
