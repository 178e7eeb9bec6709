package org.apache.spark.sql.execution.bucketing.plan;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.BucketDistribution;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.scan.TableScan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExecBase;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import scala.collection.immutable.Seq;

/** Follows an operator's keys down the plan, as far as rows stay in their partitions. */
record Tracer(TableScan.Listed listed) {

  Lineage trace(SparkPlan plan, Keys keys) {
    if (keys.isEmpty()) {
      return new Lineage.Lost(plan);
    }
    Optional<TableScan> scan = TableScan.of(plan, listed);
    if (scan.isPresent()) {
      return traceScan(plan, scan.get(), keys);
    } else if (plan instanceof ShuffleExchangeLike || plan.children().isEmpty()) {
      return new Lineage.Placed(plan, keys);
    } else if (plan instanceof UnionExec) {
      List<Attribute> output = Interop.list(plan.output());
      return meet(
          plan,
          Interop.list(plan.children()).stream()
              .map(child -> keys.translate(output, Interop.list(child.output())))
              .toList());
    } else if (plan instanceof ShuffledJoin join && !join.isSkewJoin()) {
      return traceShuffledJoin(plan, join, keys);
    } else if (plan instanceof BroadcastHashJoinExec join) {
      return traceBroadcastJoin(join, keys);
    } else if (plan instanceof BroadcastNestedLoopJoinExec join) {
      int streamed = join.buildSide() instanceof BuildLeft$ ? 1 : 0;
      return Equalities.preserves(join.joinType(), streamed)
          ? through(plan, streamed, keys)
          : new Lineage.Lost(plan);
    } else if (plan instanceof ProjectExec project) {
      return through(plan, 0, beforeAliases(keys, project.projectList()));
    } else if (plan instanceof BaseAggregateExec aggregate && !aggregate.isStreaming()) {
      Keys grouping = beforeAliases(keys, aggregate.resultExpressions());
      return through(plan, 0, beforeAliases(grouping, aggregate.groupingExpressions()));
    }
    return keepsPartitions(plan) ? through(plan, 0, keys) : new Lineage.Lost(plan);
  }

  /** Traces each child's own keys. */
  Lineage meet(SparkPlan plan, List<Keys> keys) {
    List<Lineage> children = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      children.add(trace(plan.children().apply(i), keys.get(i)));
    }
    return new MeetingLineage(plan, keys, children);
  }

  Lineage through(SparkPlan plan, int childIndex, Keys keys) {
    SparkPlan child = plan.children().apply(childIndex);
    Distribution own = plan.requiredChildDistribution().apply(childIndex);
    if (own instanceof ClusteredDistribution clustered) {
      return new Lineage.Through(
          plan, childIndex, trace(child, keys.keep(Interop.list(clustered.clustering()))));
    } else if (own instanceof UnspecifiedDistribution$ || own instanceof BucketDistribution) {
      Keys known = keys.keep(Interop.list(child.output()));
      return new Lineage.Through(plan, childIndex, trace(child, known));
    }
    return new Lineage.Lost(plan);
  }

  private static Lineage traceScan(SparkPlan plan, TableScan scan, Keys keys) {
    List<String> names =
        Interop.list(plan.output()).stream()
            .filter(column -> !keys.positionsOf(column).isEmpty())
            .map(Attribute::name)
            .toList();
    boolean onOtherKeys =
        scan.publishedLayout().filter(layout -> !names.containsAll(layout.keyNames())).isPresent();
    if (names.isEmpty() || onOtherKeys || scan.veto().isPresent()) {
      return new Lineage.Lost(plan);
    }
    return scan.listing()
        .<Lineage>map(listing -> new ScanLineage(plan, scan, listing, keys))
        .orElse(new Lineage.Lost(plan));
  }

  private Lineage traceShuffledJoin(SparkPlan plan, ShuffledJoin join, Keys keys) {
    List<List<Expression>> sides = AlignedJoins.equalKeys(plan);
    List<Keys> below = new ArrayList<>();
    for (List<Expression> side : sides) {
      List<Expression> visible = new ArrayList<>();
      List<Expression> facing = new ArrayList<>();
      for (int origin = 0; origin < sides.size(); origin++) {
        for (int i = 0; Equalities.preserves(join.joinType(), origin) && i < side.size(); i++) {
          for (Expression same :
              Equalities.of(plan.children().apply(origin), sides.get(origin).get(i))) {
            visible.add(same);
            facing.add(side.get(i));
          }
        }
      }
      below.add(keys.translate(visible, facing));
    }
    return meet(plan, below);
  }

  private Lineage traceBroadcastJoin(BroadcastHashJoinExec join, Keys keys) {
    int streamed = join.buildSide() instanceof BuildLeft$ ? 1 : 0;
    List<Expression> visible = new ArrayList<>(Interop.list(join.streamedPlan().output()));
    List<Expression> facing = new ArrayList<>(visible);
    if (join.joinType() instanceof InnerLike) {
      visible.addAll(Interop.list(streamed == 0 ? join.rightKeys() : join.leftKeys()));
      facing.addAll(Interop.list(streamed == 0 ? join.leftKeys() : join.rightKeys()));
    }
    return through(join, streamed, keys.translate(visible, facing));
  }

  private static Keys beforeAliases(Keys keys, Seq<NamedExpression> list) {
    List<NamedExpression> named = Interop.list(list);
    return keys.translate(
        Lists.transform(named, NamedExpression::toAttribute),
        Lists.transform(named, Equalities::source));
  }

  private static boolean keepsPartitions(SparkPlan plan) {
    return plan instanceof FilterExec
        || plan instanceof SortExec
        || plan instanceof GenerateExec
        || plan instanceof SampleExec
        || plan instanceof WindowExecBase
        || plan instanceof WindowGroupLimitExec
        || plan instanceof CollectMetricsExec;
  }
}
