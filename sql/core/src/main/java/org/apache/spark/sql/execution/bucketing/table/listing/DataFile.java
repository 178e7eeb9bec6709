package org.apache.spark.sql.execution.bucketing.table.listing;

import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.sql.execution.bucketing.table.trust.BucketFile;
import org.apache.spark.sql.execution.bucketing.table.trust.Trust;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;

/** A file of a directory whose names all fit its layout. */
public record DataFile(FileStatusWithMetadata status, BucketFileName name, Trust trust)
    implements BucketFile {
  /** Whether the file's bucket and order are known to be right, so that its rows need no check. */
  public boolean proven() {
    return trust.provesLayout();
  }

  /** Whether the file needs no record of a verification to be proven. */
  public boolean isProvenByName() {
    return trust instanceof Trust.Written;
  }

  boolean isSuspect() {
    return trust instanceof Trust.Suspect;
  }
}
