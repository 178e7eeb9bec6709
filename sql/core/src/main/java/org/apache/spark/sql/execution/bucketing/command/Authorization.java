package org.apache.spark.sql.execution.bucketing.command;

import java.util.Map;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.shim.Plans;
import org.apache.spark.sql.execution.command.AlterTableSetPropertiesCommand;
import org.apache.spark.sql.types.StructType;

/**
 * Shows our statements to an authorizer as what they are. Plug-ins such as Kyuubi's for Ranger
 * match Spark's own commands in rules of the analyzer or the optimizer, and let an unknown one
 * pass. So the equivalent of Spark's is planned first, and not run.
 */
final class Authorization {
  private Authorization() {}

  static void toRead(SparkSession session, CatalogTable table) {
    plan(session, Plans.unresolved(table));
  }

  static void toAlter(SparkSession session, CatalogTable table) {
    Map<String, String> properties = Map.of(TableLayouts.NEXT, "");
    plan(
        session,
        new AlterTableSetPropertiesCommand(
            table.identifier(), Interop.scalaMap(properties), false));
  }

  /** The session must allow dynamic partitions. */
  static void toOverwrite(SparkSession session, CatalogTable table) {
    StructType columns = CharVarcharUtils.replaceCharVarcharWithStringInSchema(table.schema());
    plan(session, Plans.overwrite(table, LocalRelation$.MODULE$.apply(columns)));
  }

  private static void plan(SparkSession session, LogicalPlan statement) {
    session.sessionState().executePlan(statement, CommandExecutionMode.SKIP()).assertOptimized();
  }
}
