package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.brigade.engine.Folders;

/**
 * {@code dev/benchmark}: runs Brigade beside stock Spark and other engines, and reports the
 * figures.
 */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] arguments) throws IOException {
    if (List.of(arguments).contains("--help")) {
      System.out.print(Options.USAGE);
      return;
    }
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      System.err.print(e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
      return;
    }
    Path root = Path.of(System.getProperty("brigade.root"));
    Path reportFolder = Folders.empty(root.resolve("benchmark/target/report"));
    Report report = new Report(reportFolder, options);
    List<String> unmatched;
    try (Testbed testbed = new Testbed(root, options)) {
      for (Part part : options.parts()) {
        part.run(testbed, report);
      }
      unmatched = testbed.selection().unmatched();
    }
    System.err.println("The report and its charts are in " + reportFolder);
    if (!unmatched.isEmpty()) {
      System.err.println("--only matched no workload with " + String.join(", ", unmatched));
      System.exit(2);
    }
  }
}
