package org.apache.spark.brigade.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The download of Apache's tarball, from a mirror on loopback. */
class FetchBaseTest {
  private static final String NAME = "spark-" + Build.BASE_VERSION + "-bin-hadoop3.tgz";
  private static final byte[] CONTENT = "a tarball".getBytes(StandardCharsets.UTF_8);

  private final AtomicInteger downloads = new AtomicInteger();
  private HttpServer mirror;
  private String mirrorUrl;
  private Checkout checkout;
  private Path cache;
  private Command fetch;

  @BeforeEach
  void startMirror() throws Exception {
    mirror = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
    mirror.createContext(
        "/spark/spark-" + Build.BASE_VERSION + "/" + NAME,
        exchange -> {
          downloads.incrementAndGet();
          exchange.sendResponseHeaders(200, CONTENT.length);
          exchange.getResponseBody().write(CONTENT);
          exchange.close();
        });
    mirror.start();
    mirrorUrl = "http://" + Loopback.HOST + ":" + mirror.getAddress().getPort();
    checkout = Checkout.create();
    cache = checkout.folder().resolve("cache");
    fetch =
        checkout
            .command("build/fetch-base", cache)
            .environment(
                "PATH",
                checkout.pathOf("bash", "curl", "dirname", "mkdir", "mv", "rm", "sed", "sha256sum"))
            .environment("no_proxy", Loopback.HOST)
            .environment("APACHE_MIRROR", mirrorUrl);
  }

  @AfterEach
  void stopMirror() {
    mirror.stop(0);
  }

  @Test
  void downloadsOnce() throws Exception {
    String checksum =
        HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(CONTENT));
    Path pom = checkout.root().resolve("pom.xml");
    Files.writeString(pom, Files.readString(pom).replaceFirst("[0-9a-f]{64}", checksum));

    assertThat(Path.of(fetch.succeed().output().trim())).hasBinaryContent(CONTENT);
    assertThat(Path.of(fetch.succeed().output().trim())).isEqualTo(cache.resolve(NAME));
    assertThat(downloads).hasValue(1);
  }

  @Test
  void discardsADownloadWithAnotherChecksum() throws Exception {
    assertThat(fetch.refusal()).contains("does not have the SHA-256 checksum");
    assertThat(cache).isEmptyDirectory();
  }

  @Test
  void saysWhatToDoWhenTheMirrorLacksTheFile() throws Exception {
    assertThat(fetch.environment("APACHE_MIRROR", mirrorUrl + "/elsewhere").refusal())
        .contains("could not download", "--base");
    assertThat(cache).isEmptyDirectory();
  }
}
