package org.apache.spark.sql.execution.bucketing.table.rewrite;

import java.io.Serializable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.WriteId;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.PartitionedFileUtil;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** A file that a statement would replace, with the values of its partition. */
record OldFile(PartitionedFile whole, InternalRow partitionValues) implements Serializable {
  static OldFile of(FileStatusWithMetadata file, InternalRow partitionValues) {
    return new OldFile(
        PartitionedFileUtil.getPartitionedFile(
            file, file.getPath(), InternalRow.empty(), 0, file.getLen()),
        partitionValues);
  }

  Path path() {
    return whole.toPath();
  }

  /** Whether Brigade wrote the file, and so from values that Spark's types hold. */
  boolean isOwn() {
    return WriteId.isIn(path().getName());
  }
}
