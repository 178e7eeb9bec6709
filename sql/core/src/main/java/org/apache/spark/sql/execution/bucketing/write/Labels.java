package org.apache.spark.sql.execution.bucketing.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.catalog.Relabel;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.shim.CatalogShim;
import org.apache.spark.sql.execution.bucketing.write.Journal.Kind;
import org.apache.spark.sql.execution.bucketing.write.Journal.Step;
import org.apache.spark.sql.execution.command.DDLUtils;

/** Keeps the catalog true while a journal's files move: unlabel before, label after. */
final class Labels {

  /**
   * Hive answers {@code count(*)} from these, so they must not outlive the rows that they count.
   */
  private static final Set<String> ROW_COUNTS =
      Set.of("COLUMN_STATS_ACCURATE", "numRows", "rawDataSize");

  private final Destination destination;
  private final Map<String, CatalogTablePartition> partitions;
  private final List<Step> steps;
  private final List<Step> changing;
  private CatalogTable table;

  Labels(
      Destination destination,
      CatalogTable table,
      Map<String, CatalogTablePartition> partitions,
      List<Step> steps) {
    this.destination = destination;
    this.table = table;
    this.partitions = partitions;
    this.steps = steps;
    this.changing =
        steps.stream()
            .filter(step -> step.kind() != Kind.DROP)
            .filter(
                step ->
                    isNew(step)
                        || !PartitionEntries.label(table, step.partition(), partitions)
                            .equals(step.layout()))
            .toList();
  }

  void unlabel() {
    Optional<BucketLayout> published = TableLayouts.published(table);
    boolean withdraws =
        destination.isPartitioned()
            ? published.isPresent()
                && changing.stream().anyMatch(step -> !step.layout().equals(published))
            : !changing.isEmpty() && TableLayouts.label(table).isPresent();
    if (withdraws) {
      if (DDLUtils.isDatasourceTable(table)) {
        PartitionEntries.pinLabels(destination, table);
      }
      alterTable(Relabel.withhold(table, TableLayouts.next(table), Optional.empty()));
    }
    PartitionEntries.alter(
        destination,
        changing.stream()
            .filter(step -> partitions.containsKey(step.partition()))
            .filter(step -> PartitionEntries.label(table, step.partition(), partitions).isPresent())
            .map(step -> Relabel.partition(partition(step), Optional.empty()))
            .toList());
  }

  void label() {
    if (PartitionEntries.tracksPartitions(table)) {
      labelPartitions();
    } else if (!destination.isPartitioned()) {
      labelTable();
    }
  }

  private void labelTable() {
    CatalogTable labelled = table;
    Optional<BucketLayout> layout = steps.get(0).layout();
    if (!changing.isEmpty()) {
      Optional<BucketLayout> next = TableLayouts.next(table);
      labelled =
          layout.equals(next)
              ? Relabel.publish(table, next)
              : Relabel.withhold(table, next, layout);
    }
    Map<String, String> ignored = new HashMap<>(Interop.javaMap(labelled.ignoredProperties()));
    if (ignored.keySet().removeAll(ROW_COUNTS) || !changing.isEmpty()) {
      alterTable(CatalogShim.withIgnoredProperties(labelled, ignored));
    }
  }

  /** A new partition copies the table's descriptor, so its own label may take a second call. */
  private void labelPartitions() {
    TableIdentifier name = table.identifier();
    boolean labelsAtOnce = TableLayouts.isPublished(table) || DDLUtils.isDatasourceTable(table);
    List<CatalogTablePartition> created = new ArrayList<>();
    List<CatalogTablePartition> altered = new ArrayList<>();
    List<scala.collection.immutable.Map<String, String>> dropped = new ArrayList<>();
    Set<Step> relabelled = Set.copyOf(changing);
    for (Step step : steps) {
      if (step.kind() == Kind.DROP) {
        dropped.addAll(
            partitions.containsKey(step.partition()) ? List.of(partition(step).spec()) : List.of());
      } else if (isNew(step)) {
        created.add(
            labelsAtOnce
                ? Relabel.partition(newPartition(step), step.layout())
                : newPartition(step));
      } else if (relabelled.contains(step) || isOutdated(partition(step))) {
        altered.add(Relabel.partition(renewed(partition(step)), step.layout()));
      }
    }
    for (List<CatalogTablePartition> batch : Lists.partition(created, PartitionEntries.PER_CALL)) {
      destination.catalog().createPartitions(name, Interop.seq(batch), true);
    }
    List<Step> unlabelled =
        changing.stream().filter(s -> !labelsAtOnce && isNew(s) && s.layout().isPresent()).toList();
    if (!unlabelled.isEmpty()) {
      Map<String, CatalogTablePartition> now =
          TableState.read(destination, Lists.transform(unlabelled, Step::partition)).partitions();
      unlabelled.forEach(
          s -> altered.add(Relabel.partition(requireNonNull(now.get(s.partition())), s.layout())));
    }
    PartitionEntries.alter(destination, altered);
    if (!dropped.isEmpty()) {
      destination.catalog().dropPartitions(name, Interop.seq(dropped), true, false, true);
    }
  }

  private boolean isOutdated(CatalogTablePartition partition) {
    return !PartitionEntries.hasTableFormat(table, partition)
        || ROW_COUNTS.stream().anyMatch(partition.parameters()::contains);
  }

  /** The entry for new contents: in the table's format, and without the old statistics. */
  private CatalogTablePartition renewed(CatalogTablePartition old) {
    return CatalogShim.withoutStatistics(
        PartitionEntries.hasTableFormat(table, old) ? old : CatalogShim.withFormatOf(table, old),
        ROW_COUNTS);
  }

  private CatalogTablePartition newPartition(Step step) {
    return CatalogShim.newPartition(table, destination.valuesOf(step.partition()));
  }

  private void alterTable(CatalogTable changed) {
    destination.catalog().alterTable(changed);
    table = destination.table().orElseThrow();
  }

  private boolean isNew(Step step) {
    return PartitionEntries.tracksPartitions(table) && !partitions.containsKey(step.partition());
  }

  private CatalogTablePartition partition(Step step) {
    return requireNonNull(partitions.get(step.partition()));
  }
}
