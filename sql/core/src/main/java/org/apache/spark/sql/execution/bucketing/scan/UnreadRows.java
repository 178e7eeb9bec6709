package org.apache.spark.sql.execution.bucketing.scan;

import java.io.Serializable;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The rest of the files that a task is checking. A merge join stops when one side ends, which is
 * right only if the other side's remaining rows are as their label says; so we read them out.
 *
 * <p>A scan and its RDD share one instance, and each task deserializes its own copy of both.
 */
public final class UnreadRows implements Serializable {
  private static final long serialVersionUID = 1;

  private transient @Nullable Iterator<?> rest;

  void add(Iterator<?> input) {
    rest = input;
  }

  void check() {
    while (rest != null && rest.hasNext()) {
      rest.next();
    }
  }
}
