package org.apache.spark.sql.execution.bucketing.table.trust;

import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;

/** A file whose name assigns it to a bucket. */
public interface BucketFile {
  FileStatusWithMetadata status();

  BucketFileName name();

  default int bucket() {
    return name().bucket();
  }

  default Path path() {
    return status().getPath();
  }

  default long length() {
    return status().getLen();
  }
}
