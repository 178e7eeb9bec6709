package org.apache.spark.brigade;

import java.util.Arrays;
import java.util.List;

/**
 * Estimates how long a stage takes, in units of the time to read one byte of a file. The weights
 * are rounded from the ratios of a scan, a bucketed join and a shuffled join.
 */
record StageCost(List<Feed> feeds, AlignmentMode mode, int cores) {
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
    double map = feeds.stream().mapToDouble(StageCost::mapWork).sum();
    double reduce = feeds.stream().mapToDouble(StageCost::reduceWork).sum();
    return map / cores + reduce / Math.min(cores, tasks);
  }

  /** One task a bucket, which ends no sooner than its largest task does. */
  double inBuckets(int count) {
    double[] tasks = new double[count];
    double even = TASK * count;
    double map = 0;
    for (Feed feed : feeds) {
      if (!feed.staysInPlace(mode, count)) {
        map += mapWork(feed);
        even += reduceWork(feed);
      } else if (feed instanceof Feed.Files files) {
        addReads(files, tasks);
      } else {
        even += feed.bytes() * (READ + SORT + PROCESS);
      }
    }
    double longest = Arrays.stream(tasks).max().orElseThrow() + even / count;
    return map / cores + Math.max(longest, (Arrays.stream(tasks).sum() + even) / cores);
  }

  private static void addReads(Feed.Files files, double[] tasks) {
    Alignment alignment = new Alignment(files.count(), tasks.length);
    int reads = alignment.readsPerBucket();
    double fanIn = Math.max(1, (double) files.files() * reads / tasks.length);
    double ordering = files.sorted() ? MERGE_LEVEL * Math.log(fanIn) / Math.log(2) : SORT;
    double perByte = files.kept() * (PROCESS + ordering);
    double opening = FILE_OPEN * files.files() / files.count();
    long median = files.bucketBytes().stream().sorted().toList().get(files.count() / 2);
    for (int bucket = 0; bucket < files.count(); bucket++) {
      long bytes = files.bucketBytes().get(bucket);
      // What a bucket has beyond the median may be a single key, which no split divides.
      double divisible = Math.min(bytes, median);
      for (int read = 0; read < reads; read++) {
        double own = divisible / reads + (read == 0 ? bytes - divisible : 0);
        tasks[alignment.reader(bucket, read)] += opening + bytes * READ + own * perByte;
      }
    }
  }

  private static double mapWork(Feed feed) {
    double opening = feed instanceof Feed.Files files ? FILE_OPEN * files.files() : 0;
    return opening + feed.bytes() * (READ + kept(feed) * SHUFFLE_WRITE);
  }

  private static double reduceWork(Feed feed) {
    return feed.bytes() * kept(feed) * (SHUFFLE_READ + SORT + PROCESS);
  }

  private static double kept(Feed feed) {
    return feed instanceof Feed.Files files ? files.kept() : 1;
  }
}
