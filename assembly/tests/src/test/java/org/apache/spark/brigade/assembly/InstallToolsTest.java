package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How the scripts get a tool that the machine lacks, here from a Debian repository in a folder. */
class InstallToolsTest {
  private static final String USE_TOOL =
      "set -e; source \"$0\"; provide_tools brigade-tool; brigade-tool 'two words'";

  private Checkout checkout;
  private Command useTool;

  @BeforeEach
  void copyRepository() throws Exception {
    checkout = Checkout.create();
    Path common = checkout.root().resolve("build/common.sh");
    useTool = new Command(checkout.folder(), "bash", "-c", USE_TOOL, common);
  }

  @Test
  void installsAMissingToolAndItsDependencyOnce() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/apt-get")), "needs Debian or Ubuntu");
    Path repository = Files.createDirectory(checkout.folder().resolve("repository"));
    String tool = "#!/bin/sh\n\"${0%/*}/brigade-helper\" \"$1\"\n";
    Build.write(
        repository.resolve("Packages"),
        pack(repository, "brigade-tool", "Depends: brigade-helper\n", tool)
            + pack(repository, "brigade-helper", "", "#!/bin/sh\necho \"[$1]\"\n"));
    Path etc = checkout.folder().resolve("etc");
    Build.write(etc.resolve("sources.list"), "deb [trusted=yes] copy:" + repository + " ./\n");
    useTool.environment("APT_CONFIG", Build.write(etc.resolve("own"), "Dir::Etc \"" + etc + "\";"));

    Command.Result first = useTool.succeed();
    assertThat(first.output()).isEqualTo("[two words]\n");
    assertThat(first.errors()).contains("Installing brigade-tool");
    assertThat(useTool.succeed().errors()).isEmpty();
  }

  @Test
  void namesAToolThatItCannotInstall() throws Exception {
    useTool.environment("PATH", checkout.pathOf("bash", "dirname", "mkdir"));
    assertThat(useTool.refusal()).contains("could not be installed: brigade-tool");
  }

  /** Builds a package of one program, and returns its entry in the repository's index. */
  private String pack(Path repository, String name, String fields, String program)
      throws Exception {
    Path tree = checkout.folder().resolve(name);
    String control =
        "Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: Brigade\nDescription: test\n%s"
            .formatted(name, fields);
    Build.write(tree.resolve("DEBIAN/control"), control);
    Build.write(tree.resolve("usr/bin").resolve(name), program);
    new Command(checkout.folder(), "chmod", "-R", "755", tree).succeed();
    Path file = repository.resolve(name + ".deb");
    new Command(checkout.folder(), "dpkg-deb", "--build", tree, file).succeed();
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
    return "%sFilename: ./%s.deb\nSize: %d\nSHA256: %s\n\n"
        .formatted(control, name, Files.size(file), HexFormat.of().formatHex(digest));
  }
}
