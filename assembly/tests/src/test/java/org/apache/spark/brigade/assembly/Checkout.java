package org.apache.spark.brigade.assembly;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A copy of the repository, with nothing built, that a test may change. */
record Checkout(Path root, Path folder) {
  static Checkout create() throws IOException, InterruptedException {
    Path folder = Build.newFolder("checkout");
    Path root = Files.createDirectory(folder.resolve("brigade"));
    String files =
        new Command(
                folder,
                "git",
                "-C",
                Build.ROOT,
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard")
            .succeed()
            .output();
    new Command(
            folder,
            "tar",
            "cf",
            "files.tar",
            "-C",
            Build.ROOT,
            "--ignore-failed-read",
            "--null",
            "-T",
            "-",
            ".git")
        .input(files)
        .succeed();
    new Command(folder, "tar", "xf", "files.tar", "-C", root).succeed();
    return new Checkout(root, folder);
  }

  Command command(String script, Object... arguments) {
    return new Command(folder, root.resolve(script), arguments);
  }

  /** Returns a PATH that holds these tools and no others. */
  Path pathOf(String... tools) throws IOException, InterruptedException {
    Path bin = Files.createDirectory(folder.resolve("bin"));
    for (String tool : tools) {
      String found = new Command(folder, "bash", "-c", "type -P \"$0\"", tool).succeed().output();
      Files.createSymbolicLink(bin.resolve(tool), Path.of(found.trim()));
    }
    return bin;
  }
}
