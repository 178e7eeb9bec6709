package org.apache.spark.sql.execution.bucketing.campaign.queries;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A seeded sample of the random queries. {@link RandomRun} says how to choose others. */
@Tag("slow")
class RandomQueryTest {
  @Test
  void answersAreThoseOfUnbucketedTwins() {
    assertThat(RandomRun.run()).as("failures, which the output shows in full").isEmpty();
  }
}
