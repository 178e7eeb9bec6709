package org.apache.spark.brigade;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * Consecutive keys of one bucket, which the planner may give to one task or divide among several.
 *
 * @param bytes the size of their rows in the files
 * @param repeatedBytes what each of the tasks reads besides its share, such as the pages at its
 *     ends
 * @param mostTasks the most that the rows can be divided among
 */
public record KeyStretch(int bucket, double bytes, double repeatedBytes, int mostTasks) {
  /** A bucket whose keys are not known, and are taken to divide evenly. */
  public static KeyStretch unknown(int bucket, double bytes) {
    return new KeyStretch(bucket, bytes, 0, bytes > 0 ? Integer.MAX_VALUE : 1);
  }

  /**
   * Returns the number of tasks for each stretch. Each gets one, and the rest go one by one to the
   * stretch whose tasks are the largest.
   */
  public static List<Integer> divide(List<KeyStretch> stretches, int tasks) {
    int[] shares = new int[stretches.size()];
    Arrays.fill(shares, 1);
    PriorityQueue<Integer> largest =
        new PriorityQueue<>(
            Comparator.<Integer>comparingDouble(i -> -stretches.get(i).bytes / shares[i])
                .thenComparing(i -> i));
    IntStream.range(0, shares.length)
        .filter(i -> stretches.get(i).mostTasks > 1)
        .forEach(largest::add);
    for (int given = shares.length; given < tasks && !largest.isEmpty(); given++) {
      int next = largest.remove();
      if (++shares[next] < stretches.get(next).mostTasks) {
        largest.add(next);
      }
    }
    return IntStream.of(shares).boxed().toList();
  }
}
