package org.apache.spark.sql.execution.bucketing.scan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.listing.DirectoryIndex;
import org.apache.spark.sql.execution.bucketing.listing.TableDirectories;
import org.apache.spark.sql.execution.bucketing.listing.TableListing;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * A stock scan of a bucketed table, by files or through a SerDe, before we decide how to read it.
 *
 * @param conditions what the filter right above the scan demands of every row
 */
public record TableScan(
    SparkPlan node, Optional<CatalogTable> table, List<Expression> conditions, Listed listed) {

  /** The listings of one query. */
  public static final class Listed {
    private final Map<List<Object>, Optional<TableListing>> listings = new HashMap<>();
  }

  /** Recognizes a scan of a bucketed table, alone or under its filter. */
  public static Optional<TableScan> of(SparkPlan plan, Listed listed) {
    SparkPlan node = plan;
    List<Expression> conditions = new ArrayList<>();
    if (plan instanceof FilterExec filter) {
      node = filter.child();
      conditions.addAll(Interop.list(filter.splitConjunctivePredicates(filter.condition())));
    }
    Optional<CatalogTable> table = Optional.empty();
    boolean bucketed = false;
    if (node instanceof SerDeScan scan) {
      table = Optional.of(scan.relation().tableMeta());
      bucketed = TableLayouts.isBucketed(table.get());
    } else if (node instanceof FileSourceScanExec scan && isUndecided(scan)) {
      table = tableOf(scan).filter(TableLayouts::isBucketed);
      bucketed = table.isPresent() || scan.relation().bucketSpec().isDefined();
    }
    return bucketed
        ? Optional.of(new TableScan(node, table, conditions, listed))
        : Optional.empty();
  }

  private static boolean isUndecided(FileSourceScanExec scan) {
    return scan.stream().isEmpty() && !(scan.relation().location() instanceof DirectoryIndex);
  }

  private static Optional<CatalogTable> tableOf(FileSourceScanExec scan) {
    return Interop.optional(scan.logicalLink()).stream()
        .flatMap(link -> Trees.collect(link, LogicalRelation.class).stream())
        .filter(relation -> relation.relation().equals(scan.relation()))
        .flatMap(relation -> Interop.optional(relation.catalogTable()).stream())
        .findFirst();
  }

  /** Why the buckets may not be used, whatever the directories hold. */
  public Optional<String> veto() {
    return table.flatMap(TableLayouts::readVeto);
  }

  /** The layout that the catalog promises for every directory, if it can be understood. */
  public Optional<BucketLayout> publishedLayout() {
    try {
      return table.isPresent()
          ? TableLayouts.published(table.get())
          : TableDirectories.layoutOf(((FileSourceScanExec) node).relation());
    } catch (Exception e) {
      return Optional.empty();
    }
  }

  public StructType schema() {
    return table
        .map(CatalogTable::schema)
        .orElseGet(() -> ((FileSourceScanExec) node).relation().dataSchema());
  }

  public BucketPruning pruning() {
    List<Attribute> output = Interop.list(node.output());
    List<Expression> respelled =
        conditions.stream()
            .filter(Expression::deterministic)
            .map(
                condition ->
                    Trees.replaceAttributes(
                        condition,
                        column -> output.get(Trees.indexOf(output, column).orElseThrow())))
            .toList();
    return new BucketPruning(respelled, schema());
  }

  /** Lists the files, on the first call. Empty if they cannot be read one by one. */
  public Optional<TableListing> listing() {
    return listed.listings.computeIfAbsent(listingKey(), key -> list());
  }

  /** The listing, if planning has had a reason to make it. */
  public Optional<TableListing> listingSoFar() {
    return listed.listings.getOrDefault(listingKey(), Optional.empty());
  }

  /** The same rows as a scan of files. A SerDe scan's columns may come out in another order. */
  public FileSourceScanExec asFileScan(HadoopFsRelation relation) {
    if (node instanceof FileSourceScanExec scan) {
      return scan(relation, scan.output(), scan.requiredSchema(), scan.dataFilters());
    }
    HiveTableRelation hive = ((SerDeScan) node).relation();
    List<Attribute> data =
        Interop.list(hive.dataCols()).stream()
            .<Attribute>map(column -> column)
            .filter(node.outputSet()::contains)
            .toList();
    List<Attribute> output = new ArrayList<>(data);
    output.addAll(Interop.list(hive.partitionCols()));
    StructType required = DataTypeUtils.fromAttributes(Interop.seq(data));
    return scan(relation, Interop.seq(output), required, Interop.emptySeq());
  }

  /** Puts a scan in the place of ours, in the plan that {@link #of} recognized. */
  public SparkPlan replaceIn(SparkPlan plan, SparkPlan scan) {
    SparkPlan replacement = Trees.inPlaceOf(node, scan);
    if (!scan.output().equals(node.output())) {
      Seq<NamedExpression> columns = Interop.seq(Interop.list(node.output()));
      replacement = Trees.inPlaceOf(node, new ProjectExec(columns, scan));
    }
    return plan instanceof FilterExec
        ? Trees.withChildren(plan, List.of(replacement))
        : replacement;
  }

  private FileSourceScanExec scan(
      HadoopFsRelation relation,
      Seq<Attribute> output,
      StructType required,
      Seq<Expression> dataFilters) {
    return new FileSourceScanExec(
        relation,
        Option.empty(),
        output,
        required,
        partitionFilters(),
        Option.empty(),
        Option.empty(),
        dataFilters,
        Interop.option(table.map(CatalogTable::identifier)),
        true);
  }

  private Seq<Expression> partitionFilters() {
    return node instanceof SerDeScan scan
        ? scan.partitionPruningPred()
        : ((FileSourceScanExec) node).partitionFilters();
  }

  private Seq<Expression> staticPartitionFilters() {
    return Interop.seq(
        Interop.list(partitionFilters()).stream()
            .filter(filter -> !filter.exists(part -> part instanceof PlanExpression))
            .toList());
  }

  private List<Object> listingKey() {
    Object source =
        node instanceof SerDeScan scan ? scan.relation() : ((FileSourceScanExec) node).relation();
    return List.of(source, table.map(CatalogTable::identifier), staticPartitionFilters());
  }

  private Optional<TableListing> list() {
    try {
      if (node instanceof SerDeScan scan) {
        return TableListing.ofSerDe(node.session(), scan.relation(), staticPartitionFilters());
      }
      HadoopFsRelation relation = ((FileSourceScanExec) node).relation();
      return Optional.of(TableListing.ofFiles(relation, table, staticPartitionFilters()));
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    }
  }
}
