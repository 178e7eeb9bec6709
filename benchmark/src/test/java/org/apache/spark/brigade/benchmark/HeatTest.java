package org.apache.spark.brigade.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.spark.brigade.engine.Result;
import org.junit.jupiter.api.Test;

class HeatTest {
  @Test
  void comparesALaterContestantWithStockSpark() {
    Heat first = heat(Contestant.STOCK, 4, "a").merge(heat(Contestant.BRIGADE, 2, "a"));
    assertThat(first.merge(heat(Contestant.DUCKDB, 1, "a")).answersAgree()).isTrue();
    assertThatIllegalStateException()
        .isThrownBy(first.merge(heat(Contestant.DUCKDB, 1, "b"))::checkAnswers)
        .withMessageContainingAll("DuckDB answered", "but stock answered");
  }

  @Test
  void measuresBrigadeWithCometAgainstStockWithComet() {
    Heat heat =
        heat(Contestant.STOCK_WITH_COMET, 6, "a")
            .merge(heat(Contestant.BRIGADE_WITH_COMET, 2, "a"));
    assertThat(heat.speedupOver(heat.baseline())).isEqualTo(3);
  }

  private static Heat heat(Contestant contestant, int seconds, String answer) {
    Result result =
        new Result(
            List.of("x"), List.of(List.of(answer)), "", Duration.ofSeconds(seconds), Map.of());
    return new Heat("query", Map.of(contestant, new Runs(List.of(result))));
  }
}
