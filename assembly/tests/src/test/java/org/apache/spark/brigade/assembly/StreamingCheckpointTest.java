package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.brigade.assembly.job.StreamingJob;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class StreamingCheckpointTest {
  @Test
  void resumesFromStateThatStockSparkWrote() throws Exception {
    Path stream = Build.newFolder("stream");
    assertThat(feedEachKeyOnce(Build.STOCK, stream))
        .containsExactlyInAnyOrderElementsOf(eachKey("=1"));
    assertThat(feedEachKeyOnce(Build.BRIGADE, stream))
        .containsExactlyInAnyOrderElementsOf(eachKey("=2"));
  }

  private static List<String> feedEachKeyOnce(Path home, Path stream) throws Exception {
    Path input = Files.createDirectories(stream.resolve("input"));
    Files.write(input.resolve(home.getFileName() + ".csv"), eachKey(""));
    Installation spark = new Installation(home, "streaming");
    Path counts = spark.folder().resolve("counts");
    spark.submit(StreamingJob.class, input, stream.resolve("checkpoint"), counts).succeed();
    return Files.readAllLines(counts);
  }

  private static List<String> eachKey(String suffix) {
    return IntStream.range(0, 20).mapToObj(key -> key + suffix).toList();
  }
}
