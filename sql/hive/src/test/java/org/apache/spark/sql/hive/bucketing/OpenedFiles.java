package org.apache.spark.sql.hive.bucketing;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells which data files an action opens. */
final class OpenedFiles {
  private OpenedFiles() {}

  static Set<String> during(Runnable action) {
    Set<String> opened = ConcurrentHashMap.newKeySet();
    TestFileSystem.hook =
        (call, path) -> {
          if (call.equals("open")
              && path.getName().matches("(\\d|part-).*")
              && !path.getParent().getName().equals("empty")) {
            opened.add(path.getName());
          }
        };
    try {
      action.run();
    } finally {
      TestFileSystem.hook = TestFileSystem.NO_HOOK;
    }
    return opened;
  }
}
