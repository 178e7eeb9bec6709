package org.apache.spark.brigade.upstream.queries;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.SQLQueryTestHelper;
import scala.Tuple2;

/**
 * One of Spark's golden files.
 *
 * @param settings from its --SET lines
 * @param variants the combinations of its --CONFIG_DIM lines
 */
record GoldenFile(
    String name,
    List<Statement> statements,
    Map<String, String> settings,
    List<Map<String, String>> variants) {
  private static final Pattern CONDITION = Pattern.compile("\"errorClass\" : \"(.*?)\"");

  record Statement(int number, String sql, Answer expected) {}

  /** The statements come from the results, which also hold those that the input imports. */
  static GoldenFile read(String name) throws IOException {
    String[] parts =
        SparkResources.text("sql-tests/results/" + name + ".sql.out").split("-- !query.*\n", -1);
    List<Statement> statements = new ArrayList<>();
    for (int part = 1; part < parts.length; part += 3) {
      statements.add(
          new Statement(
              statements.size(), parts[part].strip(), answer(parts[part + 1], parts[part + 2])));
    }

    SQLQueryTestHelper helper = SparkHelper.INSTANCE;
    String[] comments =
        helper.splitCommentsAndCodes(SparkResources.text("sql-tests/inputs/" + name + ".sql"))._1();
    Map<String, String> settings = toMap(List.of(helper.getSparkSettings(comments)));
    if (name.startsWith("postgreSQL/")) {
      settings.put("spark.sql.legacy.interval.enabled", "true");
    }
    return new GoldenFile(
        name,
        statements,
        settings,
        Plans.list(helper.getSparkConfigDimensions(comments)).stream()
            .map(variant -> toMap(Plans.list(variant)))
            .toList());
  }

  /** An error has no columns. Its first line is its class, and its condition follows. */
  private static Answer answer(String schema, String output) {
    if (!schema.strip().equals("struct<>") || output.isBlank()) {
      return Answer.ofRows(output);
    }
    Matcher condition = CONDITION.matcher(output);
    return Answer.ofError(
        condition.find() ? condition.group(1) : output.lines().findFirst().orElseThrow());
  }

  /** Broadcast joins stay off, whatever the file says. */
  private static Map<String, String> toMap(List<Tuple2<String, String>> pairs) {
    Map<String, String> settings = new TreeMap<>();
    pairs.forEach(pair -> settings.put(pair._1().strip(), pair._2().strip()));
    settings.remove(Sessions.BROADCAST_THRESHOLD);
    return settings;
  }
}
