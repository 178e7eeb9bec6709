package org.apache.spark.sql.execution.bucketing.write;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.bucketing.spark.Trees;
import org.apache.spark.sql.execution.bucketing.table.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.table.catalog.RowLayout;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.V1WritesUtils;
import scala.collection.immutable.Seq;

/**
 * Puts an {@link ArrangeBuckets} under every V1 write to a bucketed table. That node carries the
 * decision to {@link BucketedInsert}, and {@code V1Writes} leaves such a write alone.
 *
 * <pre>
 * Insert                Insert
 * +- query       =&gt;     +- ArrangeBuckets hive1(k) into 8 sorted by (k)
 *                          +- query
 * </pre>
 */
public final class ArrangeBucketedWrites extends Rule<LogicalPlan> {
  public static final ArrangeBucketedWrites RULE = new ArrangeBucketedWrites();

  private ArrangeBucketedWrites() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.COMMAND())) {
      return plan;
    }
    if (plan instanceof V1WriteCommand command && !BucketedInsert.handles(command)) {
      ReplacedWrites.requireUnbucketed(command);
      try {
        Optional<WriteIntent> intent = WriteIntents.of(SparkSession.active(), command);
        return intent.isPresent() ? arrange(command, intent.get()) : plan;
      } catch (IOException e) {
        throw BucketError.unchecked(e);
      }
    }
    return (plan instanceof Union branches ? MultiInserts.ordered(branches) : plan)
        .mapChildren(this::apply);
  }

  private static LogicalPlan arrange(V1WriteCommand command, WriteIntent intent)
      throws IOException {
    LogicalPlan query =
        intent
            .layout()
            .map(layout -> IdleShuffles.remove(command.query(), layout.order().size()))
            .orElse(command.query());
    Seq<NamedExpression> emptyAsNull =
        V1WritesUtils.convertEmptyToNull(query.output(), command.partitionColumns());
    LogicalPlan rows = emptyAsNull.isEmpty() ? query : new Project(emptyAsNull, query);

    List<ExprId> before = Lists.transform(Interop.list(query.output()), Attribute::exprId);
    List<Attribute> after = Interop.list(rows.output());
    Function<Attribute, Attribute> renumber =
        column -> column.withExprId(after.get(before.indexOf(column.exprId())).exprId());

    List<Attribute> partitionColumns = Interop.list(command.partitionColumns());

    List<Attribute> spreadBy =
        partitionColumns.stream()
            .skip(partitionColumns.size() - intent.dynamicColumns())
            .map(renumber)
            .toList();
    List<SortOrder> order = new ArrayList<>();

    Optional<Placement> placement = Optional.empty();
    if (intent.layout().isPresent()) {
      RowLayout layout = rowLayout(intent, command.outputColumns());
      order.addAll(layout.ordering(after));
      placement = Optional.of(layout.placement(after, intent.layout().get().count()));
    }
    LogicalPlan arranged =
        new ArrangeBuckets(
            intent,
            Interop.option(placement.map(present -> (Expression) present.partitioning())),
            Interop.seq(spreadBy),
            Interop.seq(order),
            SlicedFiles.mayBeWritten(command, intent),
            rows);
    return ((LogicalPlan) command)
        .withNewChildren(Interop.seq(List.of(arranged)))
        .mapExpressions(expression -> Trees.replaceAttributes(expression, renumber::apply));
  }

  /** The write's layout on rows with these columns. */
  static RowLayout rowLayout(WriteIntent intent, Seq<Attribute> columns) {
    BucketLayout layout = intent.layout().orElseThrow();
    LayoutColumns.requireHashable(layout, intent.schema());
    return RowLayout.of(
        layout,
        LayoutColumns.scheme(layout, intent.schema()),
        DataTypeUtils.fromAttributes(columns));
  }
}
