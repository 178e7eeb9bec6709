package org.apache.spark.brigade.benchmark;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.spark.brigade.engine.Result;

/** One contestant's repetitions of one workload, fastest first. */
record Runs(List<Result> results) {
  Runs {
    results = results.stream().sorted(Comparator.comparing(Result::elapsed)).toList();
  }

  Result fastest() {
    return results.get(0);
  }

  double seconds() {
    return fastest().seconds();
  }

  /** The fraction by which the second fastest run was slower. */
  OptionalDouble spread() {
    return results.stream().skip(1).mapToDouble(run -> run.seconds() / seconds() - 1).min();
  }
}
