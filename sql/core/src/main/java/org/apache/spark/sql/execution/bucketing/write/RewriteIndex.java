package org.apache.spark.sql.execution.bucketing.write;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.execution.bucketing.listing.Directory;
import org.apache.spark.sql.execution.bucketing.listing.DirectoryIndex;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/** The input of a write that takes the place of the very files that it reads. */
public final class RewriteIndex extends DirectoryIndex {
  private final Map<String, Set<FileVersion>> replaced;

  /** {@code replaced} holds the files of each partition, with the empty ones that no scan reads. */
  public RewriteIndex(
      HadoopFsRelation relation,
      List<Directory> directories,
      Map<String, Set<FileVersion>> replaced) {
    super(relation.location().rootPaths(), relation.partitionSchema(), directories);
    this.replaced = replaced;
  }

  Map<String, Set<FileVersion>> replaced() {
    return replaced;
  }
}
