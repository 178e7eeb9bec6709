package org.apache.spark.sql.execution.bucketing.statement.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchPartitionException;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.ResolveTableChanges;
import org.apache.spark.sql.catalyst.bucketing.TargetTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.Dataset$;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.execution.bucketing.spark.Queries;
import org.apache.spark.sql.execution.bucketing.spark.Trees;
import org.apache.spark.sql.execution.bucketing.table.commit.Destination;
import org.apache.spark.sql.execution.bucketing.table.commit.PartitionFilter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The partitions that one of our statements is about.
 *
 * @param values those of its PARTITION clause
 * @param condition that of its WHERE clause, as it was parsed
 */
record Partitions(Map<String, String> values, Optional<Expression> condition) {
  static final Partitions ALL = new Partitions(Map.of(), Optional.empty());

  private static final String POSITION = "__brigade_position";

  /** A PARTITION clause that selects none is an error, as in Spark's statements. */
  List<CatalogTablePartition> in(SubjectTable subject) {
    return condition.map(where -> meeting(where, subject)).orElseGet(() -> named(subject));
  }

  private List<CatalogTablePartition> named(SubjectTable subject) {
    Destination destination = subject.destination();
    Map<String, String> spec = destination.normalize(Interop.scalaMap(values));
    List<CatalogTablePartition> selected =
        List.copyOf(destination.partitions().matching(spec).values());
    if (selected.isEmpty() && !values.isEmpty()) {
      TableIdentifier name = subject.table().identifier();
      throw BucketError.unchecked(
          new NoSuchPartitionException(
              name.database().get(), name.table(), Interop.scalaMap(spec)));
    }
    return selected;
  }

  /** The metastore narrows the partitions down, and a query on their values then decides. */
  private List<CatalogTablePartition> meeting(Expression where, SubjectTable subject) {
    CatalogTable table = subject.table();
    SparkSession session = subject.session();
    TargetTable target = ResolveTableChanges.target(table);
    List<Attribute> columns = PartitionFilter.columns(target);
    LogicalPlan query =
        new Filter(
            where,
            SubqueryAlias$.MODULE$.apply(
                Interop.seq(
                    List.of(
                        CatalogManager.SESSION_CATALOG_NAME(),
                        table.database(),
                        table.identifier().table())),
                target));
    Expression resolved =
        Trees.collect(
                Dataset$.MODULE$.ofRows(session, query).queryExecution().analyzed(), Filter.class)
            .get(0)
            .condition();
    if (columns.isEmpty()) {
      throw subject.unsupported("it has no partition columns for WHERE to select by");
    }
    for (Attribute column : Interop.list(resolved.references().toSeq())) {
      if (Trees.indexOf(columns, column).isEmpty()) {
        throw subject.unsupported(
            "WHERE selects partitions, and "
                + QuotingUtils.quoteIdentifier(column.name())
                + " is no partition column");
      }
    }
    List<CatalogTablePartition> candidates =
        values.isEmpty()
            ? List.copyOf(
                PartitionFilter.of(session, target, resolved)
                    .fetch(subject.destination(), table)
                    .values())
            : named(subject);
    return Dataset$.MODULE$
        .ofRows(session, new Filter(resolved, rowsOf(candidates, columns, subject)))
        .select(POSITION)
        .collectAsList()
        .stream()
        .map(row -> row.getInt(0))
        .sorted()
        .map(candidates::get)
        .toList();
  }

  /** A row for each partition: its values as a scan would give them, and its position. */
  private static LogicalPlan rowsOf(
      List<CatalogTablePartition> partitions, List<Attribute> columns, SubjectTable subject) {
    StructType schema = DataTypeUtils.fromAttributes(Interop.seq(columns));
    String zone = subject.session().sessionState().conf().sessionLocalTimeZone();
    List<InternalRow> rows = new ArrayList<>();
    for (CatalogTablePartition partition : partitions) {
      rows.add(
          new JoinedRow(
              partition.toRow(schema, zone), new GenericInternalRow(new Object[] {rows.size()})));
    }
    List<Attribute> stored =
        List.copyOf(
            Interop.list(DataTypeUtils.toAttributes(schema.add(POSITION, DataTypes.IntegerType))));
    List<NamedExpression> padded = new ArrayList<>(stored);
    for (int i = 0; i < columns.size(); i++) {
      padded.set(
          i, Queries.inPlaceOf(columns.get(i), CharVarcharUtils.addPaddingForScan(stored.get(i))));
    }
    return Queries.project(
        padded, new LocalRelation(Interop.seq(stored), Interop.seq(rows), false, Option.empty()));
  }
}
