package org.apache.spark.brigade;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoserTreeTest {
  private static final long[] EXTREMES = {Long.MIN_VALUE, -1, 0, 1, Long.MAX_VALUE};

  @ParameterizedTest
  @EnumSource
  void mergesAnyNumberOfSources(LoserTree.Precision precision) {
    Random random = new Random(3);
    LongUnaryOperator head = key -> precision == LoserTree.Precision.PREFIX ? key >> 3 : key;
    for (int count = 1; count < 70; count++) {
      List<Deque<Long>> sources = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        sources.add(
            new ArrayDeque<>(
                Stream.generate(
                        () ->
                            random.nextBoolean()
                                ? random.nextLong(-40, 40)
                                : EXTREMES[random.nextInt(5)])
                    .limit(random.nextInt(12))
                    .sorted()
                    .toList()));
      }
      List<Long> expected = sources.stream().flatMap(Deque::stream).sorted().toList();
      LoserTree tree =
          new LoserTree(
              count, precision, (a, b) -> sources.get(a).peek().compareTo(sources.get(b).peek()));
      for (int i = 0; i < count; i++) {
        if (!sources.get(i).isEmpty()) {
          tree.setFirstHead(i, head.applyAsLong(sources.get(i).peek()));
        }
      }
      List<Long> merged = new ArrayList<>();
      for (tree.start(); !tree.isEmpty(); ) {
        Deque<Long> source = sources.get(tree.winner());
        merged.add(source.pop());
        if (source.isEmpty()) {
          tree.endSource();
        } else {
          tree.replaceHead(head.applyAsLong(source.peek()));
        }
      }
      assertThat(merged).isEqualTo(expected);
    }
  }
}
