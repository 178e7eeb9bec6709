package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The mix of jars in the tarball, and what describes and checks it. */
class JarsTest {
  private static final Path JARS = Build.BRIGADE.resolve("jars");

  @Test
  void theBillOfMaterialsHasEveryJarWithItsChecksum() throws Exception {
    JsonNode bill = new ObjectMapper().readTree(Build.BRIGADE.resolve("bom.cdx.json").toFile());
    List<String> listed = new ArrayList<>();
    for (JsonNode component : bill.get("components")) {
      for (JsonNode hash : component.get("hashes")) {
        if (hash.get("alg").asText().equals("SHA-256")
            && component.get("purl").asText().endsWith("type=jar")) {
          listed.add(hash.get("content").asText());
        }
      }
    }
    List<String> present = new ArrayList<>();
    for (String jar : Build.walk(JARS)) {
      present.add(new DigestUtils("SHA-256").digestAsHex(JARS.resolve(jar).toFile()));
    }
    assertThat(bill.get("bomFormat").asText()).isEqualTo("CycloneDX");
    assertThat(listed).containsExactlyInAnyOrderElementsOf(present);
  }

  @Test
  void releaseNamesEachOfSparksJarsThatIsOfAnEarlierRelease() throws Exception {
    String release = Files.readString(Build.BRIGADE.resolve("RELEASE"));
    assertThat(release).startsWith("Spark " + Build.SPARK_VERSION + " ").doesNotContain("${");
    // A part of the file begins with the version that it is about.
    List<String> parts = List.of(release.split("\n(?=\\d)"));
    for (String jar : Build.walk(JARS)) {
      String[] nameAndVersion = Path.of(jar).getFileName().toString().split("_2\\.13-|\\.jar");
      if (nameAndVersion[0].startsWith("spark-") && !jar.contains(Build.SPARK_VERSION)) {
        assertThat(parts)
            .as(jar)
            .anyMatch(
                part -> part.startsWith(nameAndVersion[1]) && part.contains(nameAndVersion[0]));
      }
    }
  }

  @Test
  @Tag("slow")
  void aMissingMethodOrClassFailsTheCheckOfLinks() throws Exception {
    Path folder = Build.newFolder("links");
    new Command(folder, "cp", "--archive", "--link", JARS, ".").succeed();
    // The base's spark-sql calls a constructor that has changed in spark-core since.
    for (String prefix : List.of("spark-sql_", "spark-kvstore_")) {
      Files.delete(jarIn(folder.resolve("jars"), prefix));
    }
    Files.copy(
        jarIn(Build.base().resolve("jars"), "spark-sql_"), folder.resolve("jars/spark-sql.jar"));

    assertThat(new Command(folder, Build.ROOT.resolve("build/check-links"), folder).refusal())
        .contains("Method not found: void org.apache.spark.KeyGroupedPartitioner.<init>")
        .contains("Class not found: org.apache.spark.util.kvstore.KVStore")
        .contains("do not link");
  }

  private static Path jarIn(Path folder, String prefix) throws Exception {
    return Build.list(folder).stream()
        .filter(jar -> jar.getFileName().toString().startsWith(prefix))
        .findFirst()
        .orElseThrow();
  }
}
