package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A seeded sample of the random rewrites, with one table of each risk and seven ordinary ones. */
@Tag("slow")
class RandomRewriteTest {
  @Test
  void statementsKeepEveryStoredValueOrChangeNothing() throws IOException {
    RandomRewriteRun run = new RandomRewriteRun();
    for (int seed = 0; seed < 3 * (Risk.values().length - 1); seed++) {
      if (seed <= 10 || Risk.ofSeed(seed) != Risk.ORDINARY) {
        run.table(seed);
      }
    }
    assertThat(run.failures).isEmpty();
    assertThat(run.totals)
        .containsKeys(
            "REBUCKET succeeded", "DELETE succeeded", "UPDATE succeeded", "MERGE succeeded");
    assertThat(run.total("refused")).as("%s", run.totals).isPositive();
    assertThat(run.total(RandomRewriteRun.CHANGED_FILES))
        .as("%s", run.totals)
        .isGreaterThanOrEqualTo(40);
  }
}
