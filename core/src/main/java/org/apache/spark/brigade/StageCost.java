package org.apache.spark.brigade;

import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates how long a stage takes, in units of the time to read one byte of a file. The weights
 * are rounded from the ratios of a scan, a bucketed join and a shuffled join.
 */
record StageCost(List<StageInput> inputs, AlignmentMode mode, int cores) {
  private static final double READ = 1;
  private static final double PROCESS = 1;
  private static final double SHUFFLE_WRITE = 3;
  private static final double SHUFFLE_READ = 1;
  private static final double SORT = 2;
  private static final double MERGE_LEVEL = 0.2;
  private static final double FILE_OPEN = 256 << 10;
  private static final double TASK = 256 << 10;

  /** Everything is shuffled, evenly, to so many tasks. Adaptive execution evens out skew. */
  double withShuffle(int tasks) {
    double map = inputs.stream().mapToDouble(StageCost::mapWork).sum();
    double reduce = inputs.stream().mapToDouble(StageCost::reduceWork).sum();
    return map / cores + reduce / Math.min(cores, tasks);
  }

  /** One task a bucket, which ends no sooner than its largest task does. */
  double inBuckets(int count) {
    Map<Integer, Double> readsByTask = new HashMap<>();
    double even = TASK * count;
    double map = 0;
    for (StageInput input : inputs) {
      if (!input.staysInPlace(mode, count)) {
        map += mapWork(input);
        even += reduceWork(input);
      } else if (input instanceof StageInput.Files files) {
        addReads(files, new Alignment(files.count(), count), readsByTask);
      } else {
        even += input.bytes() * (READ + SORT + PROCESS);
      }
    }
    DoubleSummaryStatistics reads =
        readsByTask.values().stream().mapToDouble(Double::doubleValue).summaryStatistics();
    double longest = Math.max(0, reads.getMax()) + even / count;
    return map / cores + Math.max(longest, (reads.getSum() + even) / cores);
  }

  private static void addReads(
      StageInput.Files files, Alignment alignment, Map<Integer, Double> readsByTask) {
    int reads = alignment.readsPerBucket();
    double fanIn = Math.max(1, (double) files.files() * reads / alignment.wanted());
    double ordering = files.sorted() ? MERGE_LEVEL * Math.log(fanIn) / Math.log(2) : SORT;
    double perByte = files.selectivity() * (PROCESS + ordering);
    long median = medianBucket(files);
    for (Map.Entry<Integer, Long> bucket : files.bucketBytes().entrySet()) {
      double opening = FILE_OPEN * files.files() / files.bucketBytes().size();
      long bytes = bucket.getValue();
      // What a bucket has beyond the median may be a single key, which no split divides.
      double divisible = Math.min(bytes, median);
      for (int read = 0; read < reads; read++) {
        double own = divisible / reads + (read == 0 ? bytes - divisible : 0);
        readsByTask.merge(
            alignment.reader(bucket.getKey(), read),
            opening + bytes * READ + own * perByte,
            Double::sum);
      }
    }
  }

  /** The buckets without files count too. */
  private static long medianBucket(StageInput.Files files) {
    int rank = files.count() / 2 - (files.count() - files.bucketBytes().size());
    return rank < 0 ? 0 : files.bucketBytes().values().stream().sorted().toList().get(rank);
  }

  private static double mapWork(StageInput input) {
    double opening = input instanceof StageInput.Files files ? FILE_OPEN * files.files() : 0;
    return opening + input.bytes() * (READ + selectivity(input) * SHUFFLE_WRITE);
  }

  private static double reduceWork(StageInput input) {
    return input.bytes() * selectivity(input) * (SHUFFLE_READ + SORT + PROCESS);
  }

  private static double selectivity(StageInput input) {
    return input instanceof StageInput.Files files ? files.selectivity() : 1;
  }
}
