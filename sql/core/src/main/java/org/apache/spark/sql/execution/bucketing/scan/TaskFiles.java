package org.apache.spark.sql.execution.bucketing.scan;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that a task of a bucketed scan has opened, for when the join above needs no more rows.
 *
 * <p>A scan and its RDD share one instance, and each task deserializes its own copy of both.
 */
public final class TaskFiles implements Serializable {
  private static final long serialVersionUID = 1;

  private transient @Nullable Iterator<?> unchecked;
  private transient @Nullable List<FileItems<?>> opened;

  void add(FileItems<?> file) {
    if (opened == null) {
      opened = new ArrayList<>();
    }
    opened.add(file);
  }

  /** Says that the scan's output comes from files whose rows are being checked. */
  void checkRestOf(Iterator<?> output) {
    unchecked = output;
  }

  /**
   * Closes the files. A merge join stops when one side ends, which is right only if the other's
   * remaining rows are where their label says. So files that are not proven are first read out.
   */
  void finish() {
    if (unchecked != null) {
      unchecked.forEachRemaining(item -> {});
      unchecked = null;
    }
    if (opened != null) {
      opened.forEach(FileItems::close);
      opened = null;
    }
  }
}
