package org.apache.spark.sql.execution.bucketing.write;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.LayoutLabel;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.jspecify.annotations.Nullable;

/**
 * What a write will change. The write is committed once this is in its folder: from then on anyone
 * can finish it, and doing a step twice does no harm. It names no paths; those follow from the
 * table.
 */
record Journal(int format, @Nullable Replacement replacement, List<Step> steps) {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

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

    /** Whoever finishes a journal does so with their own rights, which may reach other tables. */
    private boolean staysInItsTable() {
      return Stream.concat(Stream.of(partition, staged), added.stream())
          .allMatch(
              name ->
                  !name.startsWith("/")
                      && !List.of(name.split("/", -1)).contains("..")
                      && !name.contains(":"));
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
      JsonNode tree = JSON.readTree(in);
      if (tree.path("format").asInt() > FORMAT) {
        throw new IOException(path(folder) + " was written by a later version of Brigade");
      }
      Journal journal =
          tree.path("format").asInt() == FORMAT ? JSON.treeToValue(tree, Journal.class) : null;
      if (journal == null) {
        throw damaged(folder, "it is no journal");
      }
      if (!journal.steps.stream().allMatch(Step::staysInItsTable)) {
        throw damaged(folder, "it names a path outside its table");
      }
      return Optional.of(journal);
    } catch (JsonProcessingException e) {
      throw damaged(folder, e.getOriginalMessage());
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  private static RuntimeException damaged(Path folder, String reason) {
    return BucketError.BUCKET_JOURNAL_DAMAGED.failure(
        Map.of("journal", path(folder).toString(), "reason", reason));
  }

  void commit(FileSystem fs, Path folder) throws IOException {
    Path draft = new Path(folder, "journal.draft");
    try (OutputStream out = fs.create(draft)) {
      JSON.writeValue(out, this);
    }
    FileMoves.rename(fs, draft, path(folder));
  }
}
