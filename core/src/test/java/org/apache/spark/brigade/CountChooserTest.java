package org.apache.spark.brigade;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.brigade.CountChooser.Choice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountChooserTest {
  private static final long KB = 1 << 10;
  private static final long GB = 1 << 30;

  @Test
  void usesBucketsThatFillTheCores() {
    assertThat(choose(400, even(1024, GB), even(1024, GB / 4))).contains(1024);
  }

  @Test
  void shufflesFourHugeBucketsOn400Cores() {
    assertThat(choose(400, even(4, 100 * GB), even(4, 25 * GB))).isEmpty();
  }

  @Test
  void splitsSixteenLargeBucketsOn32CoresOnlyIfTheyNeedSorting() {
    StageInput.Files sorted = (StageInput.Files) even(16, 10 * GB);
    StageInput unsorted = new StageInput.Files(16, sorted.bucketBytes(), 16, false, 1);
    assertThat(choose(32, unsorted, unsorted)).contains(32);
    assertThat(choose(32, sorted, sorted)).contains(16);
  }

  @Test
  void shufflesABucket50TimesTheOthersUnlessCoresAreFew() {
    List<Long> sizes = new ArrayList<>(Collections.nCopies(64, GB));
    sizes.set(7, 50 * GB);
    StageInput skewed = files(sizes, 1);
    assertThat(choose(64, skewed, even(64, GB / 8))).isEmpty();
    assertThat(choose(2, skewed, even(64, GB / 8))).contains(64);
  }

  @Test
  void shufflesWhatASelectiveFilterLeavesOfFewBuckets() {
    StageInput filtered = files(Collections.nCopies(8, 10 * GB), 0.05);
    assertThat(choose(16, even(8, 10 * GB), even(8, 10 * GB))).isPresent();
    assertThat(choose(16, filtered, filtered)).isEmpty();
  }

  @Test
  void splitsTheSmallSideAndCoalescesWhereRereadingCostsMore() {
    assertThat(choose(16, even(16, GB / 64), even(64, GB))).contains(64);
    assertThat(choose(16, even(16, 4 * GB), even(64, GB / 64))).contains(16);
  }

  @Test
  void doesNotPourAHugeUnbucketedSideIntoFewBuckets() {
    assertThat(choose(400, even(4, 16 * KB), new StageInput.Unpartitioned(1000 * GB)).orElse(400))
        .isGreaterThanOrEqualTo(400);
  }

  @Test
  void alwaysUsesTheBucketsOfSmallTables() {
    assertThat(choose(400, even(4, 100 * KB), even(4, KB))).contains(4);
    assertThat(choose(400, even(8, KB), even(12, KB)).orElseThrow()).isIn(4, 24);
  }

  @Test
  void startsNoTaskForEachOfManyEmptyBuckets() {
    Map<Integer, Long> few = Map.of(3, KB, 70_001, KB, 99_998, KB);
    assertThat(choose(2, new StageInput.Files(100_000, few, 3, true, 1)).orElseThrow())
        .isLessThanOrEqualTo(4);
    assertThat(choose(2, new StageInput.Files(64, Map.of(3, KB), 1, true, 1))).contains(64);
  }

  @Test
  void keepsTheLargerOfTwoCoprimeSides() {
    assertThat(choose(2, even(6, 100 * KB), even(7, KB))).contains(6);
  }

  @ParameterizedTest
  @CsvSource({"COALESCE, 4", "SPLIT, 24", "SHUFFLE, 8"})
  void obeysAForcedMode(AlignmentMode mode, int count) {
    assertThat(
            new CountChooser(mode, 400, StageKind.QUERY)
                .choose(List.of(even(8, 100 * GB), even(12, GB)))
                .map(Choice::count))
        .contains(count);
  }

  private static Optional<Integer> choose(int cores, StageInput... inputs) {
    return new CountChooser(AlignmentMode.AUTO, cores, StageKind.QUERY)
        .choose(List.of(inputs))
        .map(Choice::count);
  }

  private static StageInput even(int count, long bucketBytes) {
    return files(Collections.nCopies(count, bucketBytes), 1);
  }

  private static StageInput files(List<Long> sizes, double selectivity) {
    Map<Integer, Long> byBucket = new HashMap<>();
    sizes.forEach(size -> byBucket.put(byBucket.size(), size));
    return new StageInput.Files(sizes.size(), byBucket, sizes.size(), true, selectivity);
  }
}
