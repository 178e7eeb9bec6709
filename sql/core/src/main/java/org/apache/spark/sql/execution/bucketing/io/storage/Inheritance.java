package org.apache.spark.sql.execution.bucketing.io.storage;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Gives files and directories the group, permissions and ACL of another, as Hive does. */
public interface Inheritance {
  void apply(FileSystem fs, Path from, List<Path> heirs) throws IOException;
}
