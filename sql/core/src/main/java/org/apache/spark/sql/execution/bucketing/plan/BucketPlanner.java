package org.apache.spark.sql.execution.bucketing.plan;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.brigade.AlignmentMode;
import org.apache.spark.brigade.CountChooser;
import org.apache.spark.brigade.CountChooser.Choice;
import org.apache.spark.brigade.Feed;
import org.apache.spark.sql.catalyst.bucketing.BucketDistribution;
import org.apache.spark.sql.catalyst.bucketing.BucketSettings;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.bucketing.scan.TableScan;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.execution.bucketing.write.ArrangeBucketsExec;
import org.apache.spark.sql.internal.SQLConf;

/** One pass of {@link AlignBuckets}. */
final class BucketPlanner {

  private final TableScan.Listed listed;
  private final Tracer tracer;
  private final SQLConf conf;
  private final Capacity capacity;
  private final CountChooser chooser;
  private final boolean readsFileNames;
  private final IdentityHashMap<SparkPlan, String> declined = new IdentityHashMap<>();

  private record Offer(Target target, Choice choice) {}

  BucketPlanner(SparkPlan root, TableScan.Listed listed) {
    this.listed = listed;
    this.tracer = new Tracer(listed);
    this.conf = root.conf();
    this.capacity = Capacity.of(root.session());
    this.chooser = new CountChooser(BucketSettings.alignment(conf), capacity.cores());
    this.readsFileNames = root.exists(BucketPlanner::readsFileName);
  }

  /** Spark plans what it caches with automatic bucketed scans off: later queries may ask. */
  SparkPlan planRoot(SparkPlan root) {
    return conf.autoBucketedScanEnabled()
        ? plan(root)
        : keepLayout(root, chooser).orElseGet(() -> plan(root));
  }

  private SparkPlan plan(SparkPlan plan) {
    Optional<TableScan> scan = TableScan.of(plan, listed);
    if (scan.isPresent()) {
      return planScan(plan, scan.get());
    }
    return askForOperator(plan).orElseGet(() -> plan.mapChildren(this::plan));
  }

  private SparkPlan planScan(SparkPlan plan, TableScan scan) {
    boolean always =
        !conf.autoBucketedScanEnabled()
            && scan.node() instanceof FileSourceScanExec stock
            && stock.bucketedScan();
    Optional<SparkPlan> kept =
        always
            ? keepLayout(plan, new CountChooser(AlignmentMode.SHUFFLE, capacity.cores()))
            : Optional.empty();
    String reason =
        declined.getOrDefault(scan.node(), "no operator above needs rows by these keys");
    return kept.orElseGet(() -> PlainScans.unasked(plan, scan, reason));
  }

  private Optional<SparkPlan> askForOperator(SparkPlan plan) {
    List<Distribution> required = Interop.list(plan.requiredChildDistribution());
    if (plan instanceof ArrangeBucketsExec rows
        && required.get(0) instanceof BucketDistribution write) {
      return Optional.of(planWrite(rows, write.placement()));
    }
    if (required.equals(List.of(AllTuples$.MODULE$))) {
      return planInOneTask(plan);
    }
    if (required.isEmpty()
        || required.size() > 2
        || !required.stream().allMatch(this::takesAnyHash)) {
      return Optional.empty();
    }
    ClusteredDistribution first = (ClusteredDistribution) required.get(0);
    Lineage lineage =
        required.size() == 1
            ? tracer.through(plan, 0, Keys.of(Interop.list(first.clustering())))
            : tracer.meet(plan, AlignedJoins.equalKeys(plan).stream().map(Keys::of).toList());
    List<Integer> allKeys = IntStream.range(0, first.clustering().size()).boxed().toList();
    return ask(
        lineage,
        target -> !first.requireAllClusterKeys() || target.positions().equals(allKeys),
        chooser::choose);
  }

  /** An aggregate of all rows needs no shuffle over a table of one bucket. */
  private Optional<SparkPlan> planInOneTask(SparkPlan parent) {
    SparkPlan input = parent.children().head();
    Optional<SparkPlan> planned =
        input instanceof BaseAggregateExec || input instanceof ProjectExec
            ? planInOneTask(input)
            : TableScan.of(input, listed)
                .flatMap(TableScan::publishedLayout)
                .filter(layout -> layout.count() == 1)
                .flatMap(
                    layout ->
                        keepLayout(input, feeds -> chooser.weigh(feeds, 1, capacity.cores())));
    return planned.map(child -> Trees.withChildren(parent, List.of(child)));
  }

  private SparkPlan planWrite(ArrangeBucketsExec rows, Placement wanted) {
    Keys keys = Keys.of(wanted.keys());
    Target only = new Target(wanted.scheme(), List.copyOf(keys.byPosition().keySet()));
    int tasks = WriteTasks.of(rows, wanted.count(), capacity);
    return ask(
            tracer.through(rows, 0, keys),
            only::equals,
            feeds -> chooser.weigh(feeds, wanted.count(), tasks))
        .orElseGet(() -> Trees.inPlaceOf(rows, rows.inTasks(tasks)).mapChildren(this::plan));
  }

  private boolean takesAnyHash(Distribution distribution) {
    return distribution instanceof ClusteredDistribution clustered
        && clustered.requiredNumPartitions().isEmpty();
  }

  /** Asks for any layout that the plan has without a shuffle. */
  private Optional<SparkPlan> keepLayout(SparkPlan plan, CountChooser by) {
    return keepLayout(
        plan,
        feeds ->
            by.choose(feeds)
                .filter(c -> feeds.stream().allMatch(f -> f.staysInPlace(by.mode(), c.count()))));
  }

  private Optional<SparkPlan> keepLayout(
      SparkPlan plan, Function<List<Feed>, Optional<Choice>> weigh) {
    return ask(tracer.trace(plan, Keys.of(Interop.list(plan.output()))), target -> true, weigh);
  }

  /** Chooses by labels and names first, so that only what would be used is sampled. */
  private Optional<SparkPlan> ask(
      Lineage lineage, Predicate<Target> acceptable, Function<List<Feed>, Optional<Choice>> weigh) {
    List<ScanLineage> scans = lineage.scans().toList();
    while (true) {
      List<Target> targets =
          scans.stream().flatMap(ScanLineage::targets).distinct().filter(acceptable).toList();
      Optional<Offer> best =
          targets.stream()
              .flatMap(t -> weigh.apply(lineage.feeds(t)).map(c -> new Offer(t, c)).stream())
              .max(comparing(Offer::choice, Choice.RANK));
      List<ScanLineage> used = new ArrayList<>();
      for (ScanLineage scan : scans) {
        if (best.isPresent() && serves(scan, best.get())) {
          used.add(scan);
        } else if (scan.targets().anyMatch(targets::contains)) {
          declined.put(scan.scan().node(), whyNot(best));
        }
      }
      if (used.isEmpty()) {
        return Optional.empty();
      } else if (used.stream().filter(scan -> scan.listing().sample()).toList().isEmpty()) {
        return Optional.of(lineage.deliver(request(best.orElseThrow(), used.size())));
      }
    }
  }

  private boolean serves(ScanLineage scan, Offer offer) {
    return scan.feeds(offer.target).stream()
        .anyMatch(feed -> feed.staysInPlace(chooser.mode(), offer.choice.count()));
  }

  private String whyNot(Optional<Offer> best) {
    return best.map(b -> "the stage runs in " + b.target.scheme() + " into " + b.choice.count())
        .orElse("a shuffle is expected to be faster on " + capacity.cores() + " cores");
  }

  /** The file's name is a property of the task, so it is right only while one file is open. */
  private Request request(Offer offer, int scans) {
    long mergeBytes = readsFileNames ? -1 : capacity.mergeBytes() / scans;
    return new Request(offer.target, offer.choice.count(), chooser.mode(), mergeBytes, this::plan);
  }

  private static boolean readsFileName(SparkPlan plan) {
    return plan.expressions()
        .exists(
            expression ->
                expression.exists(
                    part ->
                        part instanceof InputFileName
                            || part instanceof InputFileBlockStart
                            || part instanceof InputFileBlockLength));
  }
}
