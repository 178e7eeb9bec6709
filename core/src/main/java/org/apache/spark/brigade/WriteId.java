package org.apache.spark.brigade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.util.Locale;
import java.util.UUID;

/**
 * The UUID in the name of every file of one write. Its first 48 bits are a digest of the layout, so
 * a name that keeps Spark's usual shape still proves how its file was written.
 */
public final class WriteId {
  private static final int PROOF_LENGTH = "00000000-0000-8".length();

  private WriteId() {}

  /** A new id for files in this layout, with timestamps hashed as wall clocks of this zone. */
  public static String create(BucketLayout layout, ZoneId zone) {
    return proof(layout, zone) + UUID.randomUUID().toString().substring(PROOF_LENGTH);
  }

  /** What all ids of this layout start with: the digest, then the UUID version for custom use. */
  public static String proof(BucketLayout layout, ZoneId zone) {
    String text = LayoutLabel.format(layout).toLowerCase(Locale.ROOT);
    if (layout.hash().isHive()
        && layout.keys().stream().anyMatch(key -> key.type().contains("timestamp"))) {
      text += zone.normalized().getId();
    }
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, PROOF_LENGTH - 1)
        + '8';
  }
}
