package org.apache.spark.sql.execution.bucketing.listing;

import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;

/**
 * A file of a directory whose names all fit its layout.
 *
 * @param proven whether we wrote it in that layout, in a format that gives every value back as it
 *     was hashed. Other files are sampled, and checked while they are read.
 */
public record DataFile(FileStatusWithMetadata status, BucketFileName name, boolean proven) {
  public int bucket() {
    return name.bucket();
  }

  public Path path() {
    return status.getPath();
  }

  public long length() {
    return status.getLen();
  }
}
