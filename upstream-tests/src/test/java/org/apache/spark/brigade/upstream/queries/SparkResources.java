package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;

/** The files in Spark's tests jar. */
final class SparkResources {
  private SparkResources() {}

  static String text(String name) throws IOException {
    try (InputStream stream = url(name).openStream()) {
      return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** The files at any depth below a folder that have the suffix, without folder and suffix. */
  static List<String> names(String folder, String suffix) throws IOException {
    JarURLConnection jar = (JarURLConnection) url("sql-tests/results").openConnection();
    return jar.getJarFile().stream()
        .map(JarEntry::getName)
        .filter(name -> name.startsWith(folder + "/") && name.endsWith(suffix))
        .map(name -> name.substring(folder.length() + 1, name.length() - suffix.length()))
        .sorted()
        .toList();
  }

  private static URL url(String name) {
    return Objects.requireNonNull(SparkResources.class.getResource("/" + name), name);
  }
}
