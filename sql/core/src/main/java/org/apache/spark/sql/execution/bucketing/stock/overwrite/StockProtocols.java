package org.apache.spark.sql.execution.bucketing.stock.overwrite;

import java.lang.reflect.Field;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.HadoopMapReduceCommitProtocol;
import scala.collection.immutable.Seq;

/** Tells which steps of a commit protocol are Spark's own. A user's steps are left to run. */
final class StockProtocols {
  private StockProtocols() {}

  /** Another protocol may defer the deletion itself. */
  static boolean deletesAsStock(FileCommitProtocol protocol) {
    return inherits(protocol, "deleteWithJob", FileSystem.class, Path.class, boolean.class);
  }

  static boolean commitsAsStock(FileCommitProtocol protocol) {
    return inherits(protocol, "commitJob", JobContext.class, Seq.class);
  }

  /** The field is private, and a subclass may have set up any committer. */
  static OutputCommitter committerOf(FileCommitProtocol protocol) {
    try {
      Field field = HadoopMapReduceCommitProtocol.class.getDeclaredField("committer");
      return (OutputCommitter) FieldUtils.readField(field, protocol, true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Spark's commit protocol has changed", e);
    }
  }

  private static boolean inherits(FileCommitProtocol protocol, String name, Class<?>... types) {
    try {
      return protocol instanceof HadoopMapReduceCommitProtocol
          && protocol
              .getClass()
              .getMethod(name, types)
              .getDeclaringClass()
              .isAssignableFrom(HadoopMapReduceCommitProtocol.class);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("Spark's commit protocol has changed", e);
    }
  }
}
