package org.apache.spark.brigade.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswersTest {
  @ParameterizedTest
  @CsvSource({
    "a 1;b 2, b 2;a 1, true",
    "a 0.30000000000000004, a 0.3, true",
    "a 1.25E7, a 12500000.0, true",
    "a 1.5;a 2.5, a 2.5;a 1.5, true",
    "0.3 1.5;0.30000000000000004 2.5, 0.3 2.5;0.30000000000000004 1.5, true",
    "a 100.01, a 100.02, false",
    "a 10000000000001, a 10000000000002, false",
    "a 1;a 1, a 1, false",
    "a 1.5;b 2.5, a 2.5;b 1.5, false",
    "a NULL, a 0.0, false",
    "a 1, a 1 1, false"
  })
  void forgivesOnlyOrderAndRounding(String left, String right, boolean agree) {
    assertThat(Answers.agree(rows(left), rows(right))).isEqualTo(agree);
  }

  private static List<List<String>> rows(String text) {
    return Stream.of(text.split(";")).map(row -> List.of(row.split(" "))).toList();
  }
}
