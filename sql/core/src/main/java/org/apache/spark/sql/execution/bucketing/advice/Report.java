package org.apache.spark.sql.execution.bucketing.advice;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.execution.bucketing.eventlog.Workload;

/**
 * The advice for a workload.
 *
 * @param advice for each table in the logs, with the largest saving first
 */
record Report(Workload workload, List<Advice> advice) {
  long savedBytes() {
    return advice.stream().mapToLong(Advice::savedBytes).sum();
  }

  /** A sentence for each log that could not be used whole. */
  List<String> problems() {
    List<String> problems = new ArrayList<>();
    workload
        .problems()
        .forEach(
            (log, why) ->
                problems.add("The log " + log + " is used as far as it goes: " + why + "."));
    long unnamed = workload.totals().logsWithProblems() - problems.size();
    if (unnamed > 0) {
      problems.add("Further logs that are used only as far as they go: " + unnamed + ".");
    }
    return problems;
  }

  /** A row for each table, and then one without a table for each problem. */
  List<Row> toRows() {
    return Stream.concat(
            advice.stream().map(Advice::toRow),
            problems().stream().map(why -> RowFactory.create(null, null, null, 0L, List.of(), why)))
        .toList();
  }
}
