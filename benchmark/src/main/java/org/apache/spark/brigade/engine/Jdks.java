package org.apache.spark.brigade.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a JDK for an engine that needs a later Java than ours. */
public final class Jdks {
  private static final Path INSTALLED = Path.of("/usr/lib/jvm");
  private static final Pattern VERSION = Pattern.compile("(?m)^JAVA_VERSION=\"(\\d+)");

  private Jdks() {}

  /** The JDK that the environment variable names or, if it is unset, one that is installed. */
  public static Path atLeast(int release, String variable) throws IOException {
    String named = System.getenv(variable);
    if (named != null && !named.isEmpty()) {
      Path home = Path.of(named).toAbsolutePath();
      if (!isAtLeast(home, release)) {
        throw new IOException(
            "%s names %s, which is not a JDK of Java %d or later."
                .formatted(variable, named, release));
      }
      return home;
    }
    for (Path home : installed()) {
      if (isAtLeast(home, release)) {
        return home;
      }
    }
    throw new IOException(
        "There is no JDK of Java %d or later in %s. Install one there, or name one with %s."
            .formatted(release, INSTALLED, variable));
  }

  private static List<Path> installed() throws IOException {
    if (!Files.isDirectory(INSTALLED)) {
      return List.of();
    }
    try (Stream<Path> homes = Files.list(INSTALLED)) {
      return homes.sorted().toList();
    }
  }

  private static boolean isAtLeast(Path home, int release) throws IOException {
    Path description = home.resolve("release");
    if (!Files.isRegularFile(description) || !Files.isExecutable(home.resolve("bin/java"))) {
      return false;
    }
    Matcher version = VERSION.matcher(Files.readString(description));
    return version.find() && Integer.parseInt(version.group(1)) >= release;
  }
}
