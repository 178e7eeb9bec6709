package org.apache.spark.brigade.publish;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Collection;
import java.util.Optional;

/** A committed write that is neither finished nor undone. */
record PendingWrite(String writer, String path, Journal journal) {

  /** Reads a writer's journal. Empty if the writer has not committed yet, or has finished. */
  static Optional<PendingWrite> read(Storage storage, String root, Markers markers, String writer)
      throws IOException {
    String path = Journal.path(Locations.child(root, writer));
    Optional<byte[]> content;
    try {
      content = markers.hasFolder(writer) ? storage.read(path) : Optional.empty();
    } catch (AccessDeniedException e) {
      // A writer opens its folder to the table's other users before it commits.
      content = Optional.empty();
    }
    return content.isEmpty()
        ? Optional.empty()
        : Optional.of(new PendingWrite(writer, path, Journal.parse(path, content.get())));
  }

  boolean isOfFormatOne() {
    return journal.format() < Journal.FORMAT;
  }

  /**
   * Whether the write may change these directories. A journal of format 1 has no locations, so it
   * may change any directory outside the root.
   */
  boolean touches(String root, Collection<String> directories) {
    String top = Locations.withoutFileSystem(root);
    return journal.touches(root, directories)
        || (isOfFormatOne()
            && (journal.replacesTable()
                || directories.stream()
                    .anyMatch(
                        path -> !Locations.isWithin(Locations.withoutFileSystem(path), top))));
  }
}
