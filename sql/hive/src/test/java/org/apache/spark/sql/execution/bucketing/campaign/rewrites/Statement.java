package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A statement, and what it should make of the table's rows.
 *
 * @param preparation statements to run before it, which change no row
 */
record Statement(List<String> preparation, String sql, UnaryOperator<List<StoredRow>> effect) {
  String verb() {
    return sql.substring(0, sql.indexOf(' '));
  }
}
