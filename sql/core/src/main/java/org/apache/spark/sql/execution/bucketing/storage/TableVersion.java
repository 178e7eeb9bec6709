package org.apache.spark.sql.execution.bucketing.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.brigade.publish.Workspace;

/**
 * A value that changes with each write to a table, so that a reader can tell whether its listing
 * overlapped one. It is the modification time of the table's root. On an object store, where a
 * directory has none, it is the status of a hidden file.
 */
record TableVersion(FileSystem fs, Path root) {
  private static final String FILE = ".brigade_version";

  String read() throws IOException {
    try {
      FileStatus status =
          fs.getFileStatus(FileOperations.hasDirectories(fs) ? root : new Path(root, FILE));
      String etag = status instanceof EtagSource tagged ? tagged.getEtag() : "";
      return status.getModificationTime()
          + " "
          + (status.isFile() ? status.getLen() : 0)
          + " "
          + etag;
    } catch (FileNotFoundException | AccessControlException e) {
      return "";
    }
  }

  /**
   * Changes the value. A directory's time may be coarse, so this creates and deletes an entry until
   * the time has moved on.
   */
  void advance() throws IOException {
    if (!FileOperations.hasDirectories(fs)) {
      try (OutputStream out = fs.create(new Path(root, FILE), true)) {
        int length = ThreadLocalRandom.current().nextInt(1000);
        out.write((UUID.randomUUID() + " ".repeat(length)).getBytes(UTF_8));
      }
      return;
    }
    String before = read();
    Path marker = new Path(root, Workspace.temporaryName());
    for (int tries = 0; tries < 200 && read().equals(before); tries++) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(tries));
      fs.mkdirs(marker);
      fs.delete(marker, false);
    }
  }
}
