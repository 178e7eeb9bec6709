package org.apache.spark.sql.execution.bucketing.write;

import java.io.Serializable;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketLayout;
import scala.Function1;

/**
 * Gives write tasks the start of each bucket's file name.
 *
 * @param oneFileATask whether all the rows of a task are for one bucket of one directory
 */
record BucketFiles(BucketLayout layout, boolean oneFileATask)
    implements Function1<Object, String>, Serializable {
  @Override
  public String apply(Object bucket) {
    return BucketFileName.prefix(layout, (Integer) bucket);
  }
}
