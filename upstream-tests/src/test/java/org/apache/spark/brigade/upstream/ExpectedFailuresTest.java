package org.apache.spark.brigade.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpectedFailuresTest {
  private static final List<String> SUITES = List.of("A", "B");

  @Test
  void reportsDifferencesInBothDirections() {
    ExpectedFailures list = ExpectedFailures.parse(List.of("A | x | y | no shuffle"), SUITES);
    assertThat(list.surprises("A", Set.of("x | y"))).isEmpty();
    assertThat(list.surprises("A", Set.of())).containsExactly("listed, did not fail: A | x | y");
    assertThat(list.surprises("B", Set.of("x | y")))
        .containsExactly("failed, not listed: B | x | y");
  }

  @ParameterizedTest
  @ValueSource(strings = {"A", "A | test", "A | test | ", "C | test | reason"})
  void refusesALineWithoutAReasonOrAKnownSuite(String line) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ExpectedFailures.parse(List.of(line), SUITES));
  }
}
