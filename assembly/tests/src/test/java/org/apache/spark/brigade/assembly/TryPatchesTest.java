package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TryPatchesTest {
  private static final String SCRIPT = "dev/try-patches";

  @Test
  void listsThePatchesThatDoNotApplyAndNoOthers() throws Exception {
    Checkout checkout = Checkout.create();
    List<String> series = Files.readAllLines(checkout.root().resolve("patches/series"));
    Path last = checkout.root().resolve("patches").resolve(series.get(series.size() - 1));
    Files.writeString(last, Files.readString(last).replaceFirst("\n ", "\n not Spark's "));

    Command.Result result =
        checkout
            .command(
                SCRIPT,
                System.getProperty("brigade.sources.version"),
                System.getProperty("brigade.hive.sources.version"))
            .run();

    assertThat(result.exitCode()).as(result.errors()).isEqualTo(1);
    assertThat(result.output().lines())
        .satisfiesExactly(
            name -> assertThat(name).isEqualTo(series.get(series.size() - 1)),
            hunk -> assertThat(hunk).matches("  sql/.*: the hunk for line \\d+"),
            total -> assertThat(total).startsWith("1 of " + series.size() + " patches do not"));
  }

  @Test
  void refusesWhatIsNoVersion() throws Exception {
    assertThat(new Command(Build.newFolder("try"), Build.ROOT.resolve(SCRIPT), "4.2").refusal())
        .contains("'4.2' is no version of Spark");
  }
}
