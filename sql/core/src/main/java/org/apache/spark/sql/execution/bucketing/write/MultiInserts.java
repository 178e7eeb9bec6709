package org.apache.spark.sql.execution.bucketing.write;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.BucketedTables;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.bucketing.table.commit.Destination;
import org.apache.spark.sql.execution.bucketing.table.commit.PartitionFilter;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;

/**
 * The branches of {@code FROM t INSERT … INSERT …} run one after the other, and all must read the
 * old rows. So the one that overwrites a bucketed table which they read goes last.
 */
final class MultiInserts {
  private MultiInserts() {}

  /**
   * The children of the union are commands. Throws if no order lets all of them read the old rows.
   */
  static LogicalPlan ordered(Union statement) {
    List<LogicalPlan> branches = Interop.list(statement.children());
    List<LogicalPlan> last =
        branches.stream()
            .filter(
                branch ->
                    overwritten(branch)
                        .filter(table -> isRead(table, (V1WriteCommand) branch, statement))
                        .isPresent())
            .toList();
    if (last.isEmpty()) {
      return statement;
    }
    List<LogicalPlan> first = branches.stream().filter(branch -> !last.contains(branch)).toList();
    TableIdentifier name = overwritten(last.get(0)).orElseThrow().identifier();
    if (last.size() == 1
        && first.stream()
            .noneMatch(
                branch ->
                    target(branch).filter(table -> table.identifier().equals(name)).isPresent())) {
      return statement.withNewChildren(
          Interop.seq(Stream.concat(first.stream(), last.stream()).toList()));
    }
    throw BucketError.unchecked(
        QueryCompilationErrors.cannotOverwriteTableThatIsBeingReadFromError(name));
  }

  /** Whether the statement reads a partition that the branch may replace. */
  private static boolean isRead(CatalogTable table, V1WriteCommand branch, Union statement) {
    List<PartitionFilter> reads = OwnReads.filters(table, statement);
    if (reads.isEmpty() || branch.staticPartitions().isEmpty()) {
      return !reads.isEmpty();
    }
    Destination destination = Destination.of(SparkSession.active(), table);
    Set<Partition> replaced =
        destination
            .partitions()
            .matching(destination.normalize(branch.staticPartitions()))
            .keySet();
    return reads.stream()
        .anyMatch(read -> !Collections.disjoint(read.fetch(destination, table).keySet(), replaced));
  }

  private static Optional<CatalogTable> overwritten(LogicalPlan branch) {
    boolean overwrites =
        branch instanceof SerDeInsert serDe
            ? serDe.overwrite()
            : branch instanceof InsertIntoHadoopFsRelationCommand insert
                && insert.mode() == SaveMode.Overwrite;
    return target(branch).filter(table -> overwrites && BucketedTables.isBucketed(table));
  }

  private static Optional<CatalogTable> target(LogicalPlan branch) {
    return branch instanceof SerDeInsert serDe
        ? Optional.of(serDe.table())
        : branch instanceof InsertIntoHadoopFsRelationCommand insert
            ? Interop.optional(insert.catalogTable())
            : Optional.empty();
  }
}
