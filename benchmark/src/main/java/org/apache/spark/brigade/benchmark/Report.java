package org.apache.spark.brigade.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.brigade.engine.Folders;

/** Prints each section as it is measured, and keeps it in {@code report.md} beside its chart. */
final class Report {
  private final Path folder;

  Report(Path folder, Options options) throws IOException {
    this.folder = folder;
    append(
        "Scale %s, %s keys, %s, fastest of %d runs, %s heap; %d %s cores, Java %s.%n"
            .formatted(
                options.scale(),
                options.key(),
                options.format(),
                options.repetitions(),
                options.heap(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                System.getProperty("java.version")));
  }

  void table(String title, MarkdownTable table) throws IOException {
    append("\n### " + title + "\n\n" + table.render());
  }

  /** Prints nothing if {@code --only} has left no heats. */
  void comparison(String chartName, String title, List<Heat> heats) throws IOException {
    if (heats.isEmpty()) {
      return;
    }
    Comparison comparison = new Comparison(heats);
    Files.writeString(folder.resolve(chartName + ".svg"), BarChart.draw(title, comparison));
    table(title, comparison.times());
    append("\n" + comparison.resources().render());
    append("\n![" + title + "](" + chartName + ".svg)\n");
  }

  /** Counts the files of each table in copies of a data set. */
  void files(Testbed testbed, String dataSet, Storage... copies) throws IOException {
    MarkdownTable table = new MarkdownTable(List.of("", "Files", "MB"));
    for (Storage storage : copies) {
      String database = storage.database(dataSet);
      try (Stream<Path> tables = Files.list(testbed.folderOf(database))) {
        for (Path tableFolder : tables.sorted().toList()) {
          List<Path> files = Folders.dataFiles(tableFolder);
          table.add(
              List.of(
                  database + "." + tableFolder.getFileName(),
                  Integer.toString(files.size()),
                  Figures.megabytes(files.stream().mapToLong(f -> f.toFile().length()).sum())));
        }
      }
    }
    table("Files of the " + dataSet + " part", table);
  }

  private void append(String markdown) throws IOException {
    System.out.print(markdown);
    Files.writeString(
        folder.resolve("report.md"),
        markdown,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }
}
