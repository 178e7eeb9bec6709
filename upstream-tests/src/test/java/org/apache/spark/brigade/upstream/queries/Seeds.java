package org.apache.spark.brigade.upstream.queries;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Random choices that depend on the seed and their subject, and not on what ran before. */
final class Seeds {
  private Seeds() {}

  static Random random(long seed, Object... subject) {
    // Random's first values are alike for seeds that are close together.
    return new Random(new SplittableRandom(31 * seed + Arrays.hashCode(subject)).nextLong());
  }

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
