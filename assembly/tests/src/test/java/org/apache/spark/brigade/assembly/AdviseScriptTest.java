package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The arguments of {@code bin/brigade-advise}, beside a spark-submit that only prints its own.
 * {@link ShellsTest} runs it on a real log.
 */
class AdviseScriptTest {
  private Command advise;

  @BeforeEach
  void copyScript() throws Exception {
    Path folder = Build.newFolder("advise");
    Path script = folder.resolve("brigade-advise");
    Files.copy(
        Build.BRIGADE.resolve("bin/brigade-advise"), script, StandardCopyOption.COPY_ATTRIBUTES);
    Path submit = Build.write(folder.resolve("spark-submit"), "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    new Command(folder, "chmod", "+x", submit).succeed();
    advise = new Command(folder, script);
  }

  @Test
  void takesOptionsOnBothSidesOfTheLogs() throws Exception {
    advise.arguments("--conf", "a=b c", "--verbose", "my logs/*", "--output=x.html", "--name=n");
    assertThat(advise.succeed().output().lines())
        .containsSequence("--conf", "a=b c", "--verbose", "--name=n", "--class")
        .endsWith("my logs/*", "x.html");
  }

  @ParameterizedTest
  @CsvSource({
    "--master local, usage:",
    "logs/a logs/b, Put a glob in quotes",
    "logs --master, --master needs a value",
    "logs --output missing/x.html, Cannot write missing/x.html",
    "logs --output ., Cannot write"
  })
  void refusesBadArguments(String arguments, String message) throws Exception {
    assertThat(advise.arguments((Object[]) arguments.split(" ")).refusal()).contains(message);
  }
}
