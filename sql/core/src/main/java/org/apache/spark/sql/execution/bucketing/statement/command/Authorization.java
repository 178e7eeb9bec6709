package org.apache.spark.sql.execution.bucketing.statement.command;

import java.util.Map;
import org.apache.spark.sql.catalyst.bucketing.BucketedTables;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.spark.Queries;
import org.apache.spark.sql.execution.bucketing.write.Inserts;
import org.apache.spark.sql.execution.command.AlterTableSetPropertiesCommand;
import org.apache.spark.sql.execution.command.DropTableCommand;

/**
 * Shows our statements to an authorizer as what they are. Plug-ins such as Kyuubi's for Ranger
 * match Spark's own commands in rules of the analyzer or the optimizer, and let an unknown one
 * pass. So the equivalent of Spark's is planned first, and not run.
 */
public final class Authorization {
  private Authorization() {}

  public static void toRead(SparkSession session, CatalogTable table) {
    plan(session, Queries.unresolved(table));
  }

  static void toAlter(SparkSession session, CatalogTable table) {
    Map<String, String> properties = Map.of(BucketedTables.NEXT_LAYOUT, "");
    plan(
        session,
        new AlterTableSetPropertiesCommand(
            table.identifier(), Interop.scalaMap(properties), false));
  }

  public static void toOverwrite(SparkSession session, CatalogTable table) {
    plan(
        session,
        Inserts.analyze(session, table, Queries.overwrite(table, Inserts.noRows(table.schema()))));
  }

  public static void toDrop(SparkSession session, CatalogTable table) {
    plan(
        session,
        new DropTableCommand(
            table.identifier(), /* ifExists= */ false, /* isView= */ false, /* purge= */ false));
  }

  private static void plan(SparkSession session, LogicalPlan statement) {
    session.sessionState().executePlan(statement, CommandExecutionMode.SKIP()).assertOptimized();
  }
}
