package org.apache.spark.brigade.publish;

import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lists the directories of one write, which may lie inside one another. */
final class Directories {
  private Directories() {}

  /**
   * Lists each directory recursively. An entry that lies in several of them is listed only under
   * the innermost.
   */
  static Map<String, Set<FileVersion>> list(Storage storage, Collection<String> directories)
      throws IOException {
    Set<String> all = new LinkedHashSet<>(directories);
    Map<String, Set<FileVersion>> listed = new ConcurrentHashMap<>();
    storage.forEach(
        all,
        directory -> {
          Set<FileVersion> own = new LinkedHashSet<>(storage.contents(directory));
          own.removeIf(
              entry ->
                  Locations.upTo(Locations.child(directory, entry.name()), directory).stream()
                      .anyMatch(all::contains));
          listed.put(directory, own);
        });
    return listed;
  }
}
