package org.apache.spark.brigade.upstream.queries;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.brigade.upstream.DistributionJvm;
import org.apache.spark.brigade.upstream.ExpectedFailures;
import org.apache.spark.brigade.upstream.ListFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs Spark's golden files and TPC-DS queries on bucketed tables, each in a JVM of its own.
 *
 * <p>The property "queries" is "sample", "all", or a list of files, folders and FILE:NUMBER.
 */
@Tag("slow")
class UpstreamQueriesTest {
  private static final String WANTED = System.getProperty("queries", "sample");
  private static final long SEED = Long.getLong("seed", 1);
  private static final boolean IS_BROAD = WANTED.equals("sample") || WANTED.equals("all");
  private static final double MOST_LEFT_OUT = 0.05;
  private static final ExecutorService JVMS = Executors.newFixedThreadPool(2);

  @AfterAll
  static void stopJvms() {
    JVMS.shutdownNow();
  }

  @TestFactory
  List<DynamicTest> bucketsChangeNoAnswer() throws IOException {
    Map<Campaign, List<String>> selection = select();
    ExpectedFailures expected =
        ExpectedFailures.parse(
            ListFile.entries("expected-differences.txt"), Campaign.GOLDEN.files());
    List<DynamicTest> checks = new ArrayList<>();
    for (Campaign campaign : selection.keySet()) {
      List<String> names = selection.get(campaign);
      DistributionJvm jvm = DistributionJvm.inNewFolder(campaign.label());
      Future<Tally> run = JVMS.submit(() -> run(campaign, names, jvm));
      checks.add(
          DynamicTest.dynamicTest(
              campaign.label(),
              () -> {
                Tally tally = run.get();
                System.out.printf("%s, seed %d: %s%n", campaign.label(), SEED, tally);
                System.out.printf("  Log: %s%n", jvm.log());
                checkAnswers(names, tally, expected);
                if (IS_BROAD) {
                  checkShares(campaign, tally);
                }
              }));
    }
    return checks;
  }

  private static Map<Campaign, List<String>> select() throws IOException {
    Map<Campaign, List<String>> selection = new TreeMap<>();
    for (String wanted : WANTED.split(",")) {
      boolean found = false;
      for (Campaign campaign : Campaign.values()) {
        for (String name : select(campaign, wanted)) {
          selection.computeIfAbsent(campaign, key -> new ArrayList<>()).add(name);
          found = true;
        }
      }
      assertThat(found).withFailMessage("No golden file or TPC-DS query is %s", wanted).isTrue();
    }
    return selection;
  }

  private static List<String> select(Campaign campaign, String wanted) throws IOException {
    List<String> files = new ArrayList<>(campaign.files());
    if (wanted.equals("all") || wanted.equals(campaign.label())) {
      return files;
    } else if (wanted.equals("sample")) {
      Collections.shuffle(files, Seeds.random(SEED));
      return files.stream().limit((long) (files.size() * campaign.sampleShare)).sorted().toList();
    } else if (files.contains(wanted)
        || (campaign == Campaign.GOLDEN && files.contains(wanted.replaceFirst(":\\d+$", "")))) {
      return List.of(wanted);
    }
    return files.stream().filter(file -> file.startsWith(wanted + "/")).toList();
  }

  private static Tally run(Campaign campaign, List<String> names, DistributionJvm jvm)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(campaign.mainClass, String.valueOf(SEED)));
    arguments.addAll(names);
    assertThat(jvm.run(Map.of(), arguments)).as("exit status; see %s", jvm.folder()).isZero();
    return new Tally(Outcome.load(jvm.folder()));
  }

  /** The list excuses no query that was asked for by its number. */
  private static void checkAnswers(List<String> names, Tally tally, ExpectedFailures expected) {
    List<String> surprises = new ArrayList<>();
    for (String name : names) {
      Predicate<Outcome> isOfName = each -> each.file().equals(name) || each.name().equals(name);
      assertThat(tally.outcomes()).as("queries of %s", name).anyMatch(isOfName);
      Set<String> different =
          tally.with(Verdict.DIFFERENT).stream()
              .filter(isOfName)
              .map(outcome -> String.valueOf(outcome.number()))
              .collect(Collectors.toSet());
      surprises.addAll(expected.surprises(name, different));
    }
    assertThat(surprises).withFailMessage("%s", String.join("\n", surprises)).isEmpty();
  }

  private static void checkShares(Campaign campaign, Tally tally) {
    campaign.floors.forEach(
        (feature, floor) ->
            assertThat(tally.share(feature))
                .as("share that %s", feature.description)
                .isGreaterThanOrEqualTo(floor));
    int leftOut =
        tally.with(Verdict.ORDER_DEPENDENT).size() + tally.with(Verdict.NOT_STORABLE).size();
    assertThat((double) leftOut / tally.compared().size())
        .as("queries left out for each that was compared")
        .isLessThanOrEqualTo(MOST_LEFT_OUT);
  }
}
