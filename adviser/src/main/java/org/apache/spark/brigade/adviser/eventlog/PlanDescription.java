package org.apache.spark.brigade.adviser.eventlog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The details of a plan's operators, as {@code EXPLAIN FORMATTED} prints them and the log keeps
 * them beside the plan's tree.
 *
 * <p>The tree has no select lists for aggregates, and cuts other lists at {@code
 * spark.sql.debug.maxToStringFields}. The details have them all, unless {@code
 * spark.sql.ui.explainMode} or {@code spark.sql.maxPlanStringLength} has been changed.
 */
final class PlanDescription {
  private static final Pattern HEADING =
      Pattern.compile("\\(\\d+\\) (.*?) *(?:\\[codegen id : \\d+])?");
  private static final Pattern FIELD = Pattern.compile("([A-Za-z ]+?)(?: \\[\\d+])?: (.*)");

  private final Map<String, List<Details>> byNodeName = new HashMap<>();

  /** The lines below one operator's heading, by their labels. */
  record Details(Map<String, String> fields) {
    String text(String label) {
      return fields.getOrDefault(label, "");
    }

    ExpressionList list(String label) {
      return ExpressionList.firstIn(text(label), '[');
    }
  }

  PlanDescription(String text) {
    Map<String, String> fields = new HashMap<>();
    for (String line : text.lines().toList()) {
      Matcher heading = HEADING.matcher(line);
      Matcher field = FIELD.matcher(line);
      if (heading.matches()) {
        fields = new HashMap<>();
        byNodeName
            .computeIfAbsent(heading.group(1), name -> new ArrayList<>())
            .add(new Details(fields));
      } else if (field.matches()) {
        fields.putIfAbsent(field.group(1), field.group(2));
      }
    }
  }

  /** The details of all operators with this name. */
  Stream<Details> of(String nodeName) {
    return byNodeName.getOrDefault(nodeName, List.of()).stream();
  }
}
