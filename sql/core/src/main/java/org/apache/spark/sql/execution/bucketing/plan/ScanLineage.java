package org.apache.spark.sql.execution.bucketing.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.Feed;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.listing.DirectoryIndex;
import org.apache.spark.sql.execution.bucketing.listing.TableListing;
import org.apache.spark.sql.execution.bucketing.scan.BucketNotes;
import org.apache.spark.sql.execution.bucketing.scan.BucketPruning;
import org.apache.spark.sql.execution.bucketing.scan.BucketRead;
import org.apache.spark.sql.execution.bucketing.scan.BucketedScanExec;
import org.apache.spark.sql.execution.bucketing.scan.TableScan;
import org.apache.spark.sql.execution.bucketing.shim.Trees;

/** The scan of a bucketed table, with the filter right above it. */
final class ScanLineage implements Lineage {
  private static final double KEPT_BY_EQUALITY = 0.05;
  private static final double KEPT_BY_OTHER_FILTER = 0.5;

  private final SparkPlan plan;
  private final TableScan scan;
  private final TableListing listing;
  private final Keys keys;
  private final BucketPruning pruning;
  private final List<Attribute> columns;
  private final List<String> names;
  private List<Directory> grouped = List.of();
  private Map<Optional<BucketLayout>, List<Directory>> groups = Map.of();

  ScanLineage(SparkPlan plan, TableScan scan, TableListing listing, Keys keys) {
    this.plan = plan;
    this.scan = scan;
    this.listing = listing;
    this.keys = keys;
    this.pruning = scan.pruning();
    this.columns = Interop.list(scan.node().output());
    this.names = columns.stream().map(Attribute::name).toList();
  }

  @Override
  public SparkPlan plan() {
    return plan;
  }

  @Override
  public Stream<ScanLineage> scans() {
    return Stream.of(this);
  }

  TableScan scan() {
    return scan;
  }

  TableListing listing() {
    return listing;
  }

  /** The targets by which some directory is placed. */
  Stream<Target> targets() {
    return byLayout().keySet().stream()
        .flatMap(Optional::stream)
        .flatMap(layout -> targetOf(layout).stream());
  }

  @Override
  public List<Feed> feeds(Target target) {
    List<Feed> feeds = new ArrayList<>();
    List<Directory> loose = new ArrayList<>();
    byLayout()
        .forEach(
            (layout, directories) -> {
              if (layout.isPresent() && isPlacedBy(target, layout.get())) {
                feeds.add(feed(layout.get(), directories));
              } else {
                loose.addAll(directories);
              }
            });
    if (!feeds.isEmpty() && !loose.isEmpty()) {
      feeds.add(new Feed.Loose(loose.stream().mapToLong(Directory::bytes).sum()));
    }
    return feeds;
  }

  @Override
  public SparkPlan deliver(Request request) {
    List<Directory> aligned = new ArrayList<>();
    List<Directory> stray = new ArrayList<>();
    List<BucketLayout> layouts = new ArrayList<>();
    byLayout()
        .forEach(
            (layout, directories) -> {
              boolean inPlace =
                  layout.isPresent()
                      && isPlacedBy(request.target(), layout.get())
                      && request.mode().allows(layout.get().count(), request.count());
              (inPlace ? aligned : stray).addAll(directories);
              layout.filter(present -> inPlace).ifPresent(layouts::add);
            });
    if (!stray.isEmpty() && request.mergeBytes() < 0) {
      // Shuffled rows forget their file, which the query asks for.
      return request.otherwise().apply(plan);
    }
    List<Directory> all = Stream.concat(aligned.stream(), stray.stream()).toList();
    FileSourceScanExec files = scan.asFileScan(DirectoryIndex.pin(listing.relation(), all));
    RowLayout row = RowLayout.of(commonOrder(layouts), request.target().scheme(), files.schema());
    BucketedScanExec bucketed =
        new BucketedScanExec(
            files.relation(),
            files.output(),
            files.requiredSchema(),
            files.partitionFilters(),
            files.dataFilters(),
            files.tableIdentifier(),
            withKeepableOrder(
                new BucketRead(row, request.count(), aligned, stray), files, request));
    SparkPlan replaced = scan.replaceIn(plan, bucketed);
    BucketNotes.attach(bucketed, PlainScans.pruningNotes(layouts, pruning));
    PlainScans.offerStockScan(bucketed, scan, layouts);
    return replaced;
  }

  private BucketRead withKeepableOrder(BucketRead read, FileSourceScanExec files, Request request) {
    double share = 2.0 * files.requiredSchema().defaultSize() / listing.schema().defaultSize();
    if (read.mergeBytes(Math.min(1, share)) > request.mergeBytes()) {
      return read.withOrderPrefix(0);
    }
    // First rows cannot show where another writer put the NULLs.
    boolean proven = read.isProven();
    long known =
        read.layout().order().stream()
            .takeWhile(sorted -> proven || rejectsNull(files.output().apply(sorted.ordinal())))
            .count();
    return read.withOrderPrefix((int) known);
  }

  private boolean rejectsNull(Attribute column) {
    return Trees.indexOf(scan.conditions(), new IsNotNull(column)).isPresent();
  }

  private static BucketLayout commonOrder(List<BucketLayout> layouts) {
    BucketLayout first = layouts.get(0);
    int length = first.order().size();
    for (BucketLayout other : layouts) {
      int differs = Arrays.mismatch(first.order().toArray(), other.order().toArray());
      length = differs < 0 ? length : Math.min(length, differs);
    }
    return new BucketLayout(
        first.hash(), first.keys(), first.count(), first.order().subList(0, length));
  }

  /** The groups are made again after a sample, which gives the listing a new list. */
  @SuppressWarnings("ReferenceEquality")
  private Map<Optional<BucketLayout>, List<Directory>> byLayout() {
    if (groups.isEmpty() || grouped != listing.directories()) {
      grouped = listing.directories();
      groups = group();
    }
    return groups;
  }

  /**
   * The directories with files, pruned. A scan without any counts as being in the table's layout.
   */
  private Map<Optional<BucketLayout>, List<Directory>> group() {
    Map<Optional<BucketLayout>, List<Directory>> found = new LinkedHashMap<>();
    for (Directory listed : grouped) {
      if (listed.listed().files().nonEmpty()) {
        Directory directory = pruning.prune(listed.withUsableLayout(listing.schema()));
        found.computeIfAbsent(directory.layout(), layout -> new ArrayList<>()).add(directory);
      }
    }
    return found.isEmpty() ? Map.of(scan.publishedLayout(), List.of()) : found;
  }

  private Feed feed(BucketLayout layout, List<Directory> directories) {
    long[] bytes = Directory.bucketBytes(layout, directories);
    int files = directories.stream().mapToInt(directory -> directory.bucketFiles().size()).sum();
    boolean sorted = !layout.order().isEmpty() && positionOf(layout.sortNames().get(0)).isPresent();
    return new Feed.Files(Arrays.stream(bytes).boxed().toList(), files, sorted, kept());
  }

  private double kept() {
    double kept = 1;
    for (Expression condition : scan.conditions()) {
      if (condition instanceof EqualTo || condition instanceof In || condition instanceof InSet) {
        kept *= KEPT_BY_EQUALITY;
      } else if (!(condition instanceof IsNotNull)) {
        kept *= KEPT_BY_OTHER_FILTER;
      }
    }
    return kept;
  }

  private Optional<Target> targetOf(BucketLayout layout) {
    List<Integer> positions =
        layout.keyNames().stream().flatMap(name -> positionOf(name).stream()).toList();
    return positions.size() == layout.keys().size()
        ? Optional.of(new Target(LayoutColumns.scheme(layout, listing.schema()), positions))
        : Optional.empty();
  }

  private boolean isPlacedBy(Target target, BucketLayout layout) {
    List<Attribute> keyColumns =
        layout.keyNames().stream().flatMap(name -> column(name).stream()).toList();
    return keyColumns.size() == layout.keys().size()
        && target.isOn(keys, keyColumns)
        && target.scheme().equals(LayoutColumns.scheme(layout, listing.schema()));
  }

  private Optional<Integer> positionOf(String name) {
    return column(name).flatMap(column -> keys.positionsOf(column).stream().findFirst());
  }

  private Optional<Attribute> column(String name) {
    return LayoutColumns.field(listing.schema(), name)
        .filter(field -> names.contains(field.name()))
        .map(field -> columns.get(names.indexOf(field.name())));
  }
}
