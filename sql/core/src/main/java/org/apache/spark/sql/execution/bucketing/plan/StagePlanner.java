package org.apache.spark.sql.execution.bucketing.plan;

import static java.util.Comparator.comparing;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.brigade.AlignmentMode;
import org.apache.spark.brigade.CountChooser.Choice;
import org.apache.spark.brigade.StageInput;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.bucketing.source.ScanTerms;

/**
 * Chooses among the buckets at the ends of an operator's key paths, and plans the stage in them.
 */
final class StagePlanner {
  private final PlannedSources sources;
  private final AlignmentMode mode;
  private final Capacity capacity;
  private final UnaryOperator<SparkPlan> planElsewhere;
  private final boolean readsFileNames;

  private record Candidate(BucketKeys keys, Choice choice) {}

  StagePlanner(
      SparkPlan root,
      PlannedSources sources,
      AlignmentMode mode,
      Capacity capacity,
      UnaryOperator<SparkPlan> planElsewhere) {
    this.sources = sources;
    this.mode = mode;
    this.capacity = capacity;
    this.planElsewhere = planElsewhere;
    this.readsFileNames = root.exists(StagePlanner::readsFileName);
  }

  /**
   * Chooses by labels and file names first, so that only what would be used is sampled. If a sample
   * refutes a label, the keys are traced and the choice is made again.
   *
   * @param weigh gives the best count for the stage's inputs, or none if a shuffle is faster
   * @return empty if no table is to be read in buckets for this operator
   */
  Optional<SparkPlan> plan(
      Supplier<KeyPath> trace,
      Predicate<BucketKeys> acceptable,
      Function<List<StageInput>, Optional<Choice>> weigh) {
    while (true) {
      KeyPath path = trace.get();
      List<BucketKeys> candidates =
          path.sources().flatMap(SourcePath::bucketKeys).distinct().filter(acceptable).toList();
      Optional<Candidate> best =
          candidates.stream()
              .flatMap(
                  keys -> weigh.apply(path.inputs(keys)).map(c -> new Candidate(keys, c)).stream())
              .max(comparing(Candidate::choice, Choice.RANK));
      int used = 0;
      boolean refuted = false;
      for (SourcePath end : path.sources().toList()) {
        if (best.filter(b -> end.staysInPlace(b.keys, mode, b.choice.count())).isPresent()) {
          used++;
          refuted |= end.source().verify();
        } else if (end.bucketKeys().anyMatch(candidates::contains)) {
          sources.decline(end.source(), whyNot(best));
        }
      }
      if (!refuted) {
        return used == 0
            ? Optional.empty()
            : Optional.of(path.inBuckets(layout(best.orElseThrow(), used)));
      }
    }
  }

  private StageLayout layout(Candidate chosen, int scans) {
    ScanTerms.OpenFiles openFiles =
        readsFileNames
            ? new ScanTerms.OneAtATime()
            : new ScanTerms.WithinMemory(capacity.readerBytes(), scans, capacity.executorTasks());
    ScanTerms terms = new ScanTerms(mode, openFiles, why(chosen.choice));
    return new StageLayout(chosen.keys, chosen.choice.count(), terms, capacity, planElsewhere);
  }

  private String why(Choice choice) {
    return switch (choice.reason()) {
      case SMALL_INPUT -> "the input is small";
      case FORCED_ALIGNMENT -> "a setting asks for them";
      case FASTER_THAN_SHUFFLE -> "a shuffle is expected to be slower" + onCores();
    };
  }

  private String whyNot(Optional<Candidate> best) {
    return best.map(b -> "the stage runs in " + b.keys.scheme() + " into " + b.choice.count())
        .orElse("a shuffle is expected to be faster" + onCores());
  }

  private String onCores() {
    return " on " + capacity.cores() + " cores";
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
