package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TarballTest {
  @Test
  void hasTheShapeOfApachesTarball() {
    assertThat(
            List.of(
                "LICENSE",
                "NOTICE",
                "README.md",
                "RELEASE",
                "licenses",
                "data",
                "examples",
                "conf/spark-defaults.conf.template",
                "conf/spark-env.sh.template",
                "python/pyspark/__init__.py",
                "python/lib/pyspark.zip"))
        .allSatisfy(name -> assertThat(Build.BRIGADE.resolve(name)).exists());
    for (String server :
        List.of("master", "worker", "thriftserver", "connect-server", "history-server")) {
      assertThat(Build.BRIGADE.resolve("sbin/start-" + server + ".sh")).isExecutable();
      assertThat(Build.BRIGADE.resolve("sbin/stop-" + server + ".sh")).isExecutable();
    }
  }

  @Test
  void matchesItsChecksum() throws Exception {
    String digest =
        new Command(Build.newFolder("checksum"), "sha512sum", Build.TARBALL)
            .succeed()
            .output()
            .substring(0, 128);
    assertThat(Path.of(Build.TARBALL + ".sha512"))
        .hasContent(digest + "  " + Build.TARBALL.getFileName());
  }

  @Test
  void packingIgnoresTimesModesAndOrder() throws Exception {
    Path first = pack(List.of("a", "b", "c"), "2001-01-01", "644");
    Path second = pack(List.of("c", "b", "a"), "2002-02-02", "660");
    assertThat(first).hasSameBinaryContentAs(second);
  }

  private static Path pack(List<String> names, String date, String mode) throws Exception {
    Path folder = Build.newFolder("pack");
    for (String name : names) {
      Path file = Build.write(folder.resolve("home").resolve(name), name);
      new Command(folder, "touch", "--date", date, file).succeed();
      new Command(folder, "chmod", mode, file).succeed();
    }
    Path tarball = folder.resolve("spark.tgz");
    new Command(folder, Build.ROOT.resolve("build/pack"), folder.resolve("home"), tarball)
        .succeed();
    return tarball;
  }
}
