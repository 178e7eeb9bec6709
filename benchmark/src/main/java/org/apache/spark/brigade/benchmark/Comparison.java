package org.apache.spark.brigade.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.apache.spark.brigade.engine.Metric;

/** Lays out heats of the same contestants as tables. */
record Comparison(List<Heat> heats) {
  List<Contestant> contestants() {
    return heats.get(0).contestants();
  }

  MarkdownTable times() {
    List<String> header = new ArrayList<>(List.of(""));
    contestants().forEach(contestant -> header.add(contestant.label() + ", s"));
    rivals().forEach(rival -> header.add("Speed-up over " + rival.label()));
    header.add("Spread");
    MarkdownTable table = new MarkdownTable(header);
    for (Heat heat : heats) {
      List<String> row = new ArrayList<>(List.of(heat.name()));
      contestants().forEach(contestant -> row.add(Figures.seconds(heat.of(contestant).seconds())));
      rivals().forEach(rival -> row.add(Figures.ratio(heat.speedupOver(rival))));
      row.add(spread(heat));
      table.add(row);
    }
    List<String> means = new ArrayList<>(List.of("geometric mean"));
    for (Contestant contestant : contestants()) {
      means.add(Figures.seconds(geometricMean(heat -> heat.of(contestant).seconds())));
    }
    for (Contestant rival : rivals()) {
      means.add(Figures.ratio(geometricMean(heat -> heat.speedupOver(rival))));
    }
    means.add("");
    table.add(means);
    return table;
  }

  MarkdownTable resources() {
    List<String> header = new ArrayList<>(List.of(""));
    contestants().forEach(contestant -> header.add(contestant.label() + ", shuffled MB"));
    contestants().forEach(contestant -> header.add(contestant.label() + ", peak MB"));
    MarkdownTable table = new MarkdownTable(header);
    for (Heat heat : heats) {
      List<String> row = new ArrayList<>(List.of(heat.name()));
      for (Metric metric : List.of(Metric.SHUFFLED_BYTES, Metric.PEAK_MEMORY)) {
        for (Contestant contestant : contestants()) {
          Long bytes = heat.of(contestant).fastest().metrics().get(metric);
          // Spark's peak execution memory leaves out Comet's operators.
          boolean counted = !(metric == Metric.PEAK_MEMORY && contestant.usesComet());
          row.add(bytes != null && counted ? Figures.megabytes(bytes) : Figures.NOT_MEASURED);
        }
      }
      table.add(row);
    }
    return table;
  }

  private List<Contestant> rivals() {
    return contestants().stream()
        .filter(contestant -> contestant != heats.get(0).subject())
        .toList();
  }

  private double geometricMean(ToDoubleFunction<Heat> figure) {
    return Math.exp(heats.stream().mapToDouble(figure).map(Math::log).average().orElseThrow());
  }

  /** The larger of Brigade's and stock Spark's spreads. */
  private static String spread(Heat heat) {
    OptionalDouble spread =
        DoubleStream.concat(
                heat.of(heat.subject()).spread().stream(),
                heat.of(heat.baseline()).spread().stream())
            .max();
    return spread.isPresent() ? Figures.percent(spread.getAsDouble()) : Figures.NOT_MEASURED;
  }
}
