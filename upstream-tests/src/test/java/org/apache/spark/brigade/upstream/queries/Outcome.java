package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The result of one query, which the JVM that ran it hands to the test as a line of a file.
 *
 * @param number the statement's place in its file, from 0
 */
record Outcome(String file, int number, Verdict verdict, Set<Feature> features) {
  private static final String FILE_NAME = "outcomes.tsv";

  String name() {
    return file + ":" + number;
  }

  /** Appends to the file in the working directory. */
  void save() throws IOException {
    String line =
        Stream.concat(Stream.of(file, number, verdict), features.stream().sorted())
            .map(String::valueOf)
            .collect(Collectors.joining("\t", "", "\n"));
    Files.writeString(
        Path.of(FILE_NAME), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  static List<Outcome> load(Path folder) throws IOException {
    return Files.readAllLines(folder.resolve(FILE_NAME)).stream().map(Outcome::parse).toList();
  }

  private static Outcome parse(String line) {
    String[] fields = line.split("\t");
    return new Outcome(
        fields[0],
        Integer.parseInt(fields[1]),
        Verdict.valueOf(fields[2]),
        Arrays.stream(fields).skip(3).map(Feature::valueOf).collect(Collectors.toSet()));
  }
}
