package org.apache.spark.brigade.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Installs the engines that Maven cannot supply, once, in the repository's {@code work/}. */
public final class Downloads {
  private static final String TRINO_VERSION = "434";

  private final Path root;

  public Downloads(Path root) {
    this.root = root;
  }

  /** The Spark that the distribution is built from, unpatched. */
  public Path stockSpark() throws IOException {
    String base = run(script("fetch-base"), root.resolve("work/base").toString());
    return install(
        "stock-" + Path.of(base).getFileName(),
        home -> run(script("lay-out-base"), base, home.toString()));
  }

  /** Trino 434 runs on Java 17, as Spark and Hive do. */
  public Path trino() throws IOException {
    // The package suits any platform, but the solver wants a JDK for it, which some platforms lack.
    Path prefix =
        install(
            "trino-" + TRINO_VERSION,
            home ->
                run(
                    "micromamba",
                    "create",
                    "--yes",
                    "--quiet",
                    "--no-deps",
                    "--platform=linux-64",
                    "--channel=conda-forge",
                    "--prefix=" + home,
                    "trino-server=" + TRINO_VERSION));
    return prefix.resolve("opt/trino-server");
  }

  private Path install(String name, Installer installer) throws IOException {
    Path folder = root.resolve("work/engines").resolve(name);
    Path home = folder.resolve("home");
    Path complete = folder.resolve("complete");
    if (!Files.exists(complete)) {
      Folders.empty(folder);
      installer.create(home);
      Files.createFile(complete);
    }
    return home;
  }

  private String script(String name) {
    return root.resolve("build").resolve(name).toString();
  }

  private static String run(String... command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(List.of(command) + " failed: " + output);
    }
    return output;
  }

  private interface Installer {
    void create(Path home) throws IOException;
  }
}
