package org.apache.spark.sql.execution.bucketing.write;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.LayoutLabel;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.jspecify.annotations.Nullable;

/**
 * What a write will change. The write is committed once this is in its folder: from then on anyone
 * can finish it, and doing a step twice does no harm. It names no paths; those follow from the
 * table.
 */
record Journal(int format, @Nullable Replacement replacement, List<Step> steps) {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** How the directory's old files go. */
  enum Kind {
    /** File by file, since others may be adding theirs. */
    EDIT,
    /** The whole directory may be exchanged. */
    REPLACE,
    /** With the partition itself. */
    DROP
  }

  /**
   * The change to one directory.
   *
   * @param staged the folder of the added files, below the write's own
   * @param label the directory's layout afterwards
   */
  record Step(
      String partition,
      Kind kind,
      Set<FileVersion> retired,
      String staged,
      List<String> added,
      String label) {
    Optional<BucketLayout> layout() {
      return LayoutLabel.parse(label);
    }
  }

  Journal(@Nullable Replacement replacement, List<Step> steps) {
    this(FORMAT, replacement, steps);
  }

  List<String> partitions() {
    return steps.stream().map(Step::partition).toList();
  }

  static Path path(Path folder) {
    return new Path(folder, "journal");
  }

  static Optional<Journal> read(FileSystem fs, Path folder) throws IOException {
    try (InputStream in = fs.open(path(folder))) {
      Journal journal = JSON.readValue(in, Journal.class);
      if (journal.format != FORMAT) {
        throw new IOException(path(folder) + " was written by a later version of Brigade");
      }
      return Optional.of(journal);
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  void commit(FileSystem fs, Path folder) throws IOException {
    Path draft = new Path(folder, "journal.draft");
    try (OutputStream out = fs.create(draft)) {
      JSON.writeValue(out, this);
    }
    FileMoves.rename(fs, draft, path(folder));
  }
}
