package org.apache.spark.sql.execution.bucketing.testing;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells which data files an action opens. */
public final class OpenedFiles {
  private OpenedFiles() {}

  public static Set<String> during(Runnable action) {
    Set<String> opened = ConcurrentHashMap.newKeySet();
    Hooks.before =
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
      Hooks.before = Hooks.NONE;
    }
    return opened;
  }
}
