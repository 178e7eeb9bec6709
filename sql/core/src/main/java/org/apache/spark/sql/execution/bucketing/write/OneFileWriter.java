package org.apache.spark.sql.execution.bucketing.write;

import java.util.Map;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.datasources.DynamicPartitionDataSingleWriter;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.sql.execution.datasources.WriteTaskStatsTracker;

/**
 * The writer for a task whose rows all go to one file. Only the first row is hashed to find that
 * file.
 */
public final class OneFileWriter extends DynamicPartitionDataSingleWriter {
  private final WriteTaskStatsTracker[] trackers;

  public OneFileWriter(
      WriteJobDescription job, TaskAttemptContext task, FileCommitProtocol committer) {
    super(job, task, committer, Interop.scalaMap(Map.of()));
    trackers = Interop.list(statsTrackers()).toArray(WriteTaskStatsTracker[]::new);
  }

  public static boolean suits(WriteJobDescription job) {
    return job.bucketSpec()
        .exists(
            spec ->
                spec.bucketFileNamePrefix() instanceof BucketFiles files && files.oneFileATask());
  }

  @Override
  public void write(InternalRow row) {
    OutputWriter file = currentWriter();
    if (file == null) {
      super.write(row);
      return;
    }
    InternalRow data = isPartitioned() ? getOutputRow().apply(row) : row;
    file.write(data);
    for (WriteTaskStatsTracker tracker : trackers) {
      tracker.newRow(file.path(), data);
    }
  }
}
