package org.apache.spark.brigade.upstream.queries;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswerTest {
  @ParameterizedTest
  @CsvSource({
    "0.3, 0.30000000000000004, true",
    "0.3, 0.3000001, false",
    "0.0, -0.0, false",
    "0.0, NULL, false",
    "NaN, NaN, true",
    "NaN, 1.0, false",
    "Infinity, 1.0E308, false",
    "Infinity, -Infinity, false"
  })
  void doublesMayDifferOnlyInTheirLastDigits(String left, String right, boolean agree) {
    assertThat(Answer.ofRows("a\t" + left).agreesWith(Answer.ofRows("a\t" + right), Set.of(1)))
        .isEqualTo(agree);
  }

  @Test
  void otherColumnsMustBeEqual() {
    Answer decimal = Answer.ofRows("0.30000000000000000\t1.0");
    assertThat(decimal.agreesWith(Answer.ofRows("0.30000000000000004\t1.0"), Set.of(1))).isFalse();
  }

  @Test
  void rowsCountAndSoDoesTheirOrder() {
    Answer rows = Answer.ofRows("1\n2");
    assertThat(rows.firstDifference(Answer.ofRows("1\n2\n"), Set.of())).isEmpty();
    assertThat(rows.firstDifference(Answer.ofRows("2\n1"), Set.of())).contains(0);
    assertThat(rows.firstDifference(Answer.ofRows("1"), Set.of())).contains(1);
    assertThat(rows.firstDifference(Answer.ofRows("1\n2\n2"), Set.of())).contains(2);
  }

  @Test
  void anErrorAgreesOnlyWithItsOwnCondition() {
    Answer error = Answer.ofError("DIVIDE_BY_ZERO");
    assertThat(error.agreesWith(Answer.ofError("DIVIDE_BY_ZERO"), Set.of())).isTrue();
    assertThat(error.agreesWith(Answer.ofError("ARITHMETIC_OVERFLOW"), Set.of())).isFalse();
    assertThat(error.agreesWith(Answer.ofRows("DIVIDE_BY_ZERO"), Set.of())).isFalse();
  }
}
