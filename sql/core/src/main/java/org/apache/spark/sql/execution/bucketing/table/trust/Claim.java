package org.apache.spark.sql.execution.bucketing.table.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.List;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.LayoutLabel;

/**
 * The claim that some files of one directory are in a layout, which reading their rows can test.
 *
 * @param reading a digest of all that decides which values a reader gets from the files
 */
public record Claim(BucketLayout layout, String reading, List<BucketFile> files) {
  public Claim withFiles(List<BucketFile> others) {
    return new Claim(layout, reading, others);
  }

  /** Changes with the layout, with the reading, and with any file's path, length or time. */
  HashCode digest() {
    Hasher digest = Hashing.sha256().newHasher();
    digest.putString(LayoutLabel.format(layout), UTF_8).putString(reading, UTF_8);
    for (BucketFile file : files.stream().sorted(comparing(f -> f.path().getName())).toList()) {
      digest.putString(file.path().toString(), UTF_8);
      digest.putLong(file.length()).putLong(file.status().getModificationTime());
    }
    return digest.hash();
  }
}
