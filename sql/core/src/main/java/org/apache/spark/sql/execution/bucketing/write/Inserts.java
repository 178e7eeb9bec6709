package org.apache.spark.sql.execution.bucketing.write;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.spark.Queries;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.types.StructType;

/** Builds the INSERT through which REBUCKET, MERGE and our other statements write to a table. */
public final class Inserts {
  private Inserts() {}

  /**
   * Analyzes an insert with Hive's dynamic partitioning allowed, whatever the session has set. The
   * command can then run in any session.
   */
  public static LogicalPlan analyze(
      SparkSession session, CatalogTable table, InsertIntoStatement insert) {
    SparkSession lenient = session;
    if (DDLUtils.isHiveTable(table) && table.partitionColumnNames().nonEmpty()) {
      lenient = session.cloneSession();
      lenient.conf().set("hive.exec.dynamic.partition", "true");
      lenient.conf().set("hive.exec.dynamic.partition.mode", "nonstrict");
    }
    return lenient.sessionState().executePlan(insert, CommandExecutionMode.SKIP()).analyzed();
  }

  /**
   * An insert of rows that have the table's columns already, in their order. It checks no lengths,
   * so stored values stay as they are, and the planner still sees which column is the key.
   *
   * @param session the user's, in which the rows are analyzed
   * @param pinned the rewrite's, which chooses the writer
   * @param partition the values that all rows have, or none
   */
  public static LogicalPlan unchecked(
      SparkSession session,
      SparkSession pinned,
      CatalogTable table,
      Map<String, String> partition,
      LogicalPlan rows,
      Map<String, String> options) {
    LogicalPlan analyzed =
        session.sessionState().executePlan(rows, CommandExecutionMode.SKIP()).analyzed();
    StructType given = partition.isEmpty() ? table.schema() : table.dataSchema();
    LogicalPlan insert = analyze(pinned, table, Queries.append(table, partition, noRows(given)));
    ReplacedWrites.requireStockInsert(insert, new Path(table.location()));
    List<NamedExpression> columns =
        Streams.zip(
                Queries.output(insert.children().head()).stream(),
                Queries.output(analyzed).stream(),
                Queries::inPlaceOf)
            .toList();
    LogicalPlan command =
        Queries.withOptions(insert, options)
            .withNewChildren(Interop.seq(List.of(Queries.project(columns, analyzed))));
    command.setAnalyzed();
    return command;
  }

  public static LogicalPlan noRows(StructType columns) {
    return LocalRelation$.MODULE$.apply(
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns).asNullable());
  }
}
