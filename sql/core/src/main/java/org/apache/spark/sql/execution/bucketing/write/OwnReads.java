package org.apache.spark.sql.execution.bucketing.write;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.bucketing.spark.Trees;
import org.apache.spark.sql.execution.bucketing.table.commit.PartitionFilter;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** Finds where a statement's query reads the table that the statement writes to. */
public final class OwnReads {
  private OwnReads() {}

  static boolean isScanOf(CatalogTable table, LogicalPlan node) {
    Predicate<CatalogTable> same = other -> other.identifier().equals(table.identifier());
    return (node instanceof LogicalRelation logical && logical.catalogTable().exists(same::test))
        || (node instanceof HiveTableRelation hive && same.test(hive.tableMeta()));
  }

  /**
   * The scans of the table in a plan, its subqueries and the queries whose cached rows it reads.
   */
  public static List<LogicalPlan> scans(CatalogTable table, LogicalPlan query) {
    return withSubqueries(query)
        .flatMap(plan -> Interop.list(plan.collectLeaves()).stream())
        .flatMap(
            leaf ->
                leaf instanceof InMemoryRelation cached
                    ? scans(table, cached.cacheBuilder().logicalPlan()).stream()
                    : Stream.of(leaf))
        .filter(leaf -> isScanOf(table, leaf))
        .toList();
  }

  /** The partitions that each of those scans reads, in a query whose filters are pushed down. */
  static List<PartitionFilter> filters(CatalogTable table, LogicalPlan query) {
    List<PartitionFilter> filters =
        withSubqueries(query)
            .flatMap(plan -> Trees.collect(plan, Filter.class).stream())
            .filter(filter -> isScanOf(table, filter.child()))
            .map(filter -> PartitionFilter.above(filter.child(), table, filter.condition()))
            .toList();
    return filters.size() < scans(table, query).size() || filters.contains(PartitionFilter.ALL)
        ? List.of(PartitionFilter.ALL)
        : filters;
  }

  /**
   * Drops the scans' cached listings. The query must see at least the files that were noted as
   * read, or an overwrite would delete rows that it never saw.
   */
  public static void refresh(List<LogicalPlan> scans) {
    for (LogicalPlan scan : scans) {
      if (scan instanceof LogicalRelation logical
          && logical.relation() instanceof HadoopFsRelation files) {
        files.location().refresh();
      }
    }
  }

  private static Stream<LogicalPlan> withSubqueries(LogicalPlan query) {
    return Stream.concat(Stream.of(query), Interop.list(query.subqueriesAll()).stream());
  }
}
