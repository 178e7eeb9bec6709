package org.apache.spark.brigade.links;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jarhc.analyzer.BinaryCompatibilityAnalyzer;
import org.jarhc.env.DefaultJavaRuntime;
import org.jarhc.loader.LoaderBuilder;
import org.jarhc.model.Classpath;
import org.jarhc.report.ReportTable;
import org.jarhc.utils.Markdown;
import org.slf4j.LoggerFactory;

/**
 * Has JarHC look for references that would fail at run time: to a class, method or field that is
 * missing or not accessible, and abstract methods that nothing implements.
 *
 * <p>JarHC is called as a library, because its own command looks every jar up on the internet and
 * succeeds whatever it finds.
 */
public final class CheckLinks {
  /** Our jars and Spark's, and those of the libraries that reach into Netty. */
  private static final Pattern CHECKED = Pattern.compile("(brigade|spark|arrow|vertx)-.*");

  private CheckLinks() {}

  /** Takes a folder of jars and a file of the findings to accept. Exits with 1 on any other. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    List<Pattern> accepted =
        Files.readAllLines(Path.of(arguments[1])).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .map(Pattern::compile)
            .toList();
    List<File> jars = jarsIn(folder);
    Classpath libraries = load(jars, false, new DefaultJavaRuntime(LoggerFactory.getLogger("JDK")));
    Classpath spark = load(jars, true, libraries);

    // The Connect clients come before Spark's jars on their class path, and hide some classes.
    List<File> clientJars = jarsIn(folder.resolve("connect-repl"));
    Classpath clients = load(clientJars, true, load(clientJars, false, spark));

    List<String> findings = new ArrayList<>(findings(spark));
    findings.addAll(findings(clients));
    List<String> unusedRules = new ArrayList<>();
    for (Pattern rule : accepted) {
      if (!findings.removeIf(rule.asPredicate())) {
        unusedRules.add("This accepted finding no longer occurs: " + rule);
      }
    }
    findings.addAll(unusedRules);
    if (!findings.isEmpty()) {
      findings.forEach(System.err::println);
      System.exit(1);
    }
  }

  private static List<File> jarsIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().map(Path::toFile).filter(File::isFile).toList();
    }
  }

  /** Loads either the jars whose references are checked, or all the others. */
  private static Classpath load(
      List<File> jars, boolean checked, org.jarhc.java.ClassLoader parent) {
    List<File> chosen =
        jars.stream().filter(jar -> CHECKED.matcher(jar.getName()).matches() == checked).toList();
    return LoaderBuilder.create()
        .scanForReferences(checked)
        .withParentClassLoader(parent)
        .buildClasspathLoader()
        .load(chosen);
  }

  /** Returns one line for each broken reference, in the form "jar: class: fault". */
  private static List<String> findings(Classpath classpath) {
    boolean ignoreMissingAnnotations = true;
    ReportTable table =
        (ReportTable)
            new BinaryCompatibilityAnalyzer(ignoreMissingAnnotations, false)
                .analyze(classpath)
                .getContent()
                .get(0);
    List<String> findings = new ArrayList<>();
    for (String[] row : table.getRows()) {
      // A row names a jar. It has a line for each class, followed by a bullet for each fault.
      String owner = "";
      for (String line : row[1].lines().toList()) {
        if (line.startsWith(Markdown.BULLET)) {
          findings.add((row[0] + ": " + owner + ":" + line.substring(1)).replace("`", ""));
        } else if (!line.startsWith(">")) {
          owner = line;
        }
      }
    }
    return findings;
  }
}
