package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.brigade.assembly.job.ScriptJob;

/** What dev/make-distribution.sh built, and the folders that the tests work in. */
final class Build {
  static final Path ROOT = Path.of(System.getProperty("brigade.root"));
  static final Path TARBALL = Path.of(System.getProperty("brigade.tarball"));
  static final String VERSION = System.getProperty("brigade.version");
  static final String SPARK_VERSION = System.getProperty("brigade.spark.version");
  static final String BASE_VERSION = System.getProperty("brigade.base.version");
  static final Path TARGET = ROOT.resolve("assembly/tests/target");

  /** Emptied by the next run, so that the logs of a failure can be read. */
  private static final Path SCRATCH = TARGET.resolve("scratch");

  /** The tarball, unpacked. */
  static final Path BRIGADE = SCRATCH.resolve("spark-" + SPARK_VERSION + "-bin-brigade");

  /** The same with Apache's jars in place of ours. */
  static final Path STOCK = SCRATCH.resolve("stock");

  /** The applications in the package job. */
  static final Path JOBS = SCRATCH.resolve("jobs.jar");

  static {
    try {
      prepare();
    } catch (IOException | InterruptedException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private Build() {}

  /** Returns the stock Spark that the build starts from, in the shape of Apache's tarball. */
  static Path base() throws IOException, InterruptedException {
    Path base = SCRATCH.resolve("base");
    if (!Files.exists(base)) {
      Command fetch =
          new Command(SCRATCH, ROOT.resolve("build/fetch-base"), ROOT.resolve("work/base"));
      String fetched = fetch.succeed().output().trim();
      new Command(SCRATCH, ROOT.resolve("build/lay-out-base"), fetched, base).succeed();
    }
    return base;
  }

  static Path newFolder(String name) throws IOException {
    return Files.createTempDirectory(SCRATCH, name + "-");
  }

  static Path resource(String name) {
    return TARGET.resolve("test-classes").resolve(name);
  }

  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }

  /** The files below a folder, relative to it. */
  static List<String> walk(Path folder) throws IOException {
    try (Stream<Path> entries = Files.walk(folder)) {
      return entries
          .filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString())
          .toList();
    }
  }

  static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private static void prepare() throws IOException, InterruptedException {
    assertThat(TARBALL).as("the tarball of dev/make-distribution.sh --tgz").exists();
    new Command(TARGET, "rm", "-rf", SCRATCH).succeed();
    Files.createDirectories(SCRATCH);
    new Command(SCRATCH, "tar", "xzf", TARBALL).succeed();
    new Command(SCRATCH, "cp", "--archive", "--link", BRIGADE, STOCK).succeed();
    for (Path jar : list(TARGET.resolve("stock-jars"))) {
      Path ours = STOCK.resolve("jars").resolve(jar.getFileName());
      Files.delete(ours);
      Files.copy(jar, ours);
    }
    String jobs = ScriptJob.class.getPackageName().replace('.', '/');
    new Command(SCRATCH, "jar", "cf", JOBS, "-C", resource(""), jobs).succeed();
  }
}
