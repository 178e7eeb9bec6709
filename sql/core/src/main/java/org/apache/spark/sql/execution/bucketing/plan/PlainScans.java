package org.apache.spark.sql.execution.bucketing.plan;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.listing.DirectoryIndex;
import org.apache.spark.sql.execution.bucketing.listing.TableDirectories;
import org.apache.spark.sql.execution.bucketing.listing.TableListing;
import org.apache.spark.sql.execution.bucketing.scan.BucketNotes;
import org.apache.spark.sql.execution.bucketing.scan.BucketPruning;
import org.apache.spark.sql.execution.bucketing.scan.BucketRead;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.scan.TableScan;
import scala.Option;

/** Bucketed tables that stock's scan reads: with its own splits, or by a native table's buckets. */
final class PlainScans {
  private static final TreeNodeTag<FileSourceScanExec> STOCK = new TreeNodeTag<>("stockBucketScan");

  private PlainScans() {}

  /** A scan that claims no partitioning, and only skips the buckets that its filters rule out. */
  static SparkPlan unasked(SparkPlan plan, TableScan scan, String reason) {
    BucketPruning pruning = scan.pruning();
    boolean stockPrunes =
        scan.node() instanceof FileSourceScanExec files && files.optionalBucketSet().isDefined();
    boolean wePrune =
        scan.publishedLayout()
            .map(layout -> pruning.buckets(layout).isPresent())
            .orElseGet(pruning::mayPrune);
    Optional<TableListing> listing =
        scan.veto().isEmpty() && (stockPrunes || wePrune) ? scan.listing() : Optional.empty();
    Map<String, String> notes = new HashMap<>();
    SparkPlan plain =
        listing.isPresent()
            ? pruned(scan, listing.get(), pruning, notes)
            : withoutBuckets(scan.node(), Option.empty());
    // A tree keeps its old node in place of an equal one, so that one has to take the notes.
    plain = plain.equals(scan.node()) ? scan.node() : plain;
    SparkPlan replaced = scan.replaceIn(plan, plain);
    notes.put(BucketNotes.UNUSED, scan.veto().or(() -> firstDoubt(scan)).orElse(reason));
    BucketNotes.attach(plain, notes);
    return replaced;
  }

  static Map<String, String> pruningNotes(List<BucketLayout> layouts, BucketPruning pruning) {
    String selected =
        layouts.stream()
            .flatMap(
                layout ->
                    pruning.buckets(layout).stream()
                        .map(buckets -> buckets.cardinality() + " out of " + layout.count()))
            .distinct()
            .collect(joining(", "));
    return selected.isEmpty() ? Map.of() : Map.of(BucketNotes.PRUNED, selected);
  }

  /**
   * Notes stock's bucketed scan on ours where, but for the order, it would do the same. Plug-ins
   * that speed up stock's scans then go on doing so.
   */
  static void offerStockScan(BucketedScanExec ours, TableScan scan, List<BucketLayout> layouts) {
    BucketRead read = ours.read();
    if (scan.node() instanceof FileSourceScanExec stock
        && read.stray().isEmpty()
        && read.isProven()
        && layouts.stream().allMatch(layout -> isStockLayout(stock, layout))
        && layouts.get(0).count() % read.count() == 0) {
      boolean coalesced = layouts.get(0).count() != read.count();
      ours.setTagValue(
          STOCK,
          new FileSourceScanExec(
              ((DirectoryIndex) ours.relation().location())
                  .locate(stock.relation(), stock.relation().bucketSpec()),
              stock.stream(),
              stock.output(),
              stock.requiredSchema(),
              stock.partitionFilters(),
              stock.optionalBucketSet(),
              coalesced ? Option.apply(read.count()) : Option.empty(),
              stock.dataFilters(),
              stock.tableIdentifier(),
              false));
    }
  }

  static Optional<FileSourceScanExec> stockScan(BucketedScanExec ours) {
    return Interop.optional(ours.getTagValue(STOCK));
  }

  private static SparkPlan pruned(
      TableScan scan, TableListing listing, BucketPruning pruning, Map<String, String> notes) {
    listing.sample();
    List<Directory> filled =
        listing.directories().stream().filter(d -> d.listed().files().nonEmpty()).toList();
    if (scan.node() instanceof FileSourceScanExec stock
        && stock.optionalBucketSet().isDefined()
        && filled.stream()
            .allMatch(d -> d.layout().filter(l -> isStockLayout(stock, l)).isPresent())) {
      return withoutBuckets(stock, stock.optionalBucketSet());
    }
    List<Directory> usable =
        filled.stream().map(d -> d.withUsableLayout(listing.schema())).toList();
    notes.putAll(pruningNotes(usable.stream().flatMap(d -> d.layout().stream()).toList(), pruning));
    if (notes.isEmpty()) {
      return withoutBuckets(scan.node(), Option.empty());
    }
    List<Directory> selected = usable.stream().map(pruning::prune).toList();
    return scan.asFileScan(DirectoryIndex.pin(listing.relation(), selected));
  }

  private static boolean isStockLayout(FileSourceScanExec stock, BucketLayout layout) {
    return TableDirectories.layoutOf(stock.relation())
        .filter(own -> own.count() == layout.count() && own.keys().equals(layout.keys()))
        .isPresent();
  }

  private static SparkPlan withoutBuckets(
      SparkPlan node, Option<org.apache.spark.util.collection.BitSet> selected) {
    if (!(node instanceof FileSourceScanExec scan)) {
      return node;
    }
    return scan.copy(
        scan.relation(),
        scan.stream(),
        scan.output(),
        scan.requiredSchema(),
        scan.partitionFilters(),
        selected,
        Option.empty(),
        scan.dataFilters(),
        scan.tableIdentifier(),
        scan.disableBucketedScan() || scan.bucketedScan());
  }

  private static Optional<String> firstDoubt(TableScan scan) {
    return scan.listingSoFar().stream()
        .flatMap(
            listing ->
                listing.directories().stream()
                    .filter(directory -> directory.listed().files().nonEmpty())
                    .map(directory -> directory.withUsableLayout(listing.schema())))
        .filter(directory -> directory.layout().isEmpty())
        .flatMap(directory -> directory.describeDoubt().stream())
        .findFirst();
  }
}
