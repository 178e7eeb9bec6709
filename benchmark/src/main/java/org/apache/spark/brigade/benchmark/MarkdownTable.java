package org.apache.spark.brigade.benchmark;

import java.util.ArrayList;
import java.util.List;

/** A table of a label column and figures, padded so that it also reads well in a terminal. */
final class MarkdownTable {
  private static final int MINIMUM_WIDTH = 3;

  private final List<List<String>> rows = new ArrayList<>();

  MarkdownTable(List<String> header) {
    rows.add(header);
  }

  void add(List<String> row) {
    rows.add(row);
  }

  String render() {
    List<String> rule = new ArrayList<>();
    for (int column = 0; column < rows.get(0).size(); column++) {
      rule.add("-".repeat(width(column) - 1) + (column == 0 ? "-" : ":"));
    }
    StringBuilder text = new StringBuilder(line(rows.get(0))).append(line(rule));
    rows.stream().skip(1).forEach(row -> text.append(line(row)));
    return text.toString();
  }

  private String line(List<String> cells) {
    StringBuilder line = new StringBuilder("|");
    for (int column = 0; column < cells.size(); column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(width(column) - cell.length());
      line.append(' ').append(column == 0 ? cell + padding : padding + cell).append(" |");
    }
    return line.append('\n').toString();
  }

  private int width(int column) {
    return rows.stream().mapToInt(row -> row.get(column).length()).reduce(MINIMUM_WIDTH, Math::max);
  }
}
