package org.apache.spark.brigade.benchmark;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.brigade.engine.Result;

/** Every contestant's runs of one workload. */
record Heat(String name, Map<Contestant, Runs> runs) {
  Runs of(Contestant contestant) {
    return Objects.requireNonNull(runs.get(contestant), contestant::label);
  }

  List<Contestant> contestants() {
    return List.copyOf(runs.keySet());
  }

  /** How many times as fast as the rival Brigade was. */
  double speedupOver(Contestant rival) {
    return of(rival).seconds() / of(Contestant.BRIGADE).seconds();
  }

  List<Result> results() {
    return runs.values().stream().flatMap(each -> each.results().stream()).toList();
  }

  boolean answersAgree() {
    return firstDifference().isEmpty();
  }

  void checkAnswers() {
    firstDifference()
        .ifPresent(
            difference -> {
              throw new IllegalStateException(difference);
            });
  }

  private Optional<String> firstDifference() {
    List<List<String>> expected = of(Contestant.STOCK).fastest().rows();
    for (Contestant contestant : contestants()) {
      for (Result result : of(contestant).results()) {
        if (!Answers.agree(expected, result.rows())) {
          return Optional.of(
              "%s: %s answered%n%s%nbut stock Spark answered%n%s"
                  .formatted(name, contestant.label(), result.rows(), expected));
        }
      }
    }
    return Optional.empty();
  }
}
