package org.apache.spark.brigade;

import static java.util.Comparator.comparingDouble;

import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Decides in how many buckets a stage should run, if in any, from file sizes and cores. */
public record CountChooser(AlignmentMode mode, int cores) {
  /** Below this size neither parallelism nor skew matters, and buckets are always used. */
  public static final long SMALL_BYTES = 32L << 20;

  private static final int MOST_TASKS = 100_000;

  /**
   * A bucket count, and what it is expected to gain. A higher {@link #RANK} is better.
   *
   * @param forced whether buckets are used whatever they save, and so as few rows move as can be
   */
  public record Choice(int count, boolean forced, double bytesInPlace, double timeSaved) {
    public static final Comparator<Choice> RANK =
        comparingDouble((Choice choice) -> choice.forced ? choice.bytesInPlace : 0)
            .thenComparingDouble(Choice::timeSaved);
  }

  /** For an operator that works in any count. Empty if a plain shuffle is expected to be faster. */
  public Optional<Choice> choose(List<Feed> feeds) {
    return candidates(feeds).stream()
        .flatMap(count -> weigh(feeds, count, cores).stream())
        .max(Choice.RANK);
  }

  /** For an operator that needs this count, and would otherwise shuffle to so many tasks. */
  public Optional<Choice> weigh(List<Feed> feeds, int count, int shuffleTasks) {
    List<Feed> inPlace = feeds.stream().filter(feed -> feed.staysInPlace(mode, count)).toList();
    if (inPlace.isEmpty()) {
      return Optional.empty();
    }
    StageCost cost = new StageCost(feeds, mode, cores);
    double saved = cost.withShuffle(shuffleTasks) - cost.inBuckets(count);
    boolean always = bytes(feeds) < SMALL_BYTES || mode != AlignmentMode.AUTO;
    return always || saved > 0
        ? Optional.of(new Choice(count, always, bytes(inPlace), saved))
        : Optional.empty();
  }

  private static double bytes(List<Feed> feeds) {
    return feeds.stream().mapToDouble(Feed::bytes).sum();
  }

  private SortedSet<Integer> candidates(List<Feed> feeds) {
    SortedSet<Integer> stored = new TreeSet<>();
    for (Feed feed : feeds) {
      if (feed instanceof Feed.Files files) {
        stored.add(files.count());
      } else if (feed instanceof Feed.Placed placed) {
        stored.add(placed.count());
      }
    }
    SortedSet<Integer> counts = new TreeSet<>(stored);
    if (stored.isEmpty()) {
      return counts;
    }
    List<BigInteger> all = stored.stream().map(BigInteger::valueOf).toList();
    int divisor = all.stream().reduce(BigInteger::gcd).orElseThrow().intValue();
    BigInteger multiple =
        all.stream().reduce((a, b) -> a.divide(a.gcd(b)).multiply(b)).orElseThrow();
    // Coprime counts would meet in a single task, or by reading every file once for each bucket.
    if (divisor > 1) {
      counts.add(divisor);
      if (multiple.compareTo(BigInteger.valueOf(MOST_TASKS)) <= 0) {
        counts.add(multiple.intValue());
      }
    }
    if (mode == AlignmentMode.AUTO && bytes(feeds) >= SMALL_BYTES) {
      long most = Math.min(MOST_TASKS, 2L * cores);
      for (long count = 2L * stored.last(); count <= most; count *= 2) {
        counts.add((int) count);
      }
    }
    return counts;
  }
}
