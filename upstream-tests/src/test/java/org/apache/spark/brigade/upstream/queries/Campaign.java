package org.apache.spark.brigade.upstream.queries;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.brigade.upstream.ListFile;

/** A body of Spark's queries, and what a run of it must reach. */
enum Campaign {
  GOLDEN(
      "GoldenRunner",
      0.25,
      Map.of(Feature.VALUES, 0.75, Feature.BUCKETED_SCAN, 0.45, Feature.FUSED_OPERATOR, 0.3)) {
    @Override
    List<String> files() throws IOException {
      List<String> all = SparkResources.names("sql-tests/results", ".sql.out");
      Set<String> files = new TreeSet<>();
      for (String pattern : ListFile.entries("golden-files.txt")) {
        List<String> matching = all.stream().filter(name -> name.matches(pattern)).toList();
        assertThat(matching).as("golden files that match %s", pattern).isNotEmpty();
        files.addAll(matching);
      }
      return List.copyOf(files);
    }
  },
  TPCDS(
      "TpcdsRunner",
      0.25,
      Map.of(Feature.VALUES, 0.5, Feature.BUCKETED_SCAN, 0.65, Feature.FUSED_OPERATOR, 0.65)) {
    @Override
    List<String> files() throws IOException {
      return SparkResources.names("tpcds", ".sql");
    }
  };

  /** Named by a string, since it can be loaded only beside the distribution's jars. */
  final String mainClass;

  final double sampleShare;

  /** The least share of the compared queries that have each feature. */
  final Map<Feature, Double> floors;

  Campaign(String mainClass, double sampleShare, Map<Feature, Double> floors) {
    this.mainClass = Campaign.class.getPackageName() + "." + mainClass;
    this.sampleShare = sampleShare;
    this.floors = floors;
  }

  abstract List<String> files() throws IOException;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
