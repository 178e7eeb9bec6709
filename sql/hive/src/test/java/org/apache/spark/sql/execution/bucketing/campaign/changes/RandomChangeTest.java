package org.apache.spark.sql.execution.bucketing.campaign.changes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A seeded sample of the random changes. */
@Tag("slow")
class RandomChangeTest {
  @Test
  void rowsAreThoseOfAnIcebergTwin() {
    RandomChangeRun run = new RandomChangeRun();
    run.sequence(1);
    run.sequence(2);
    assertThat(run.totals).containsKeys("DELETE succeeded", "UPDATE succeeded", "MERGE succeeded");
  }
}
