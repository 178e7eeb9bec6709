package org.apache.spark.sql.execution.bucketing.stock.overwrite;

import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetOutputCommitter;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.ParquetOutputFormat.JobSummaryLevel;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/**
 * Writes Parquet's {@code _metadata} and {@code _common_metadata} in place of the committer, whose
 * summary would cover the old files too.
 */
record ParquetSummary(Path output, JobSummaryLevel level) {
  /** Changes the job's settings so that its committer writes no summary. Empty if it has none. */
  @SuppressWarnings("deprecation") // Parquet still heeds the older setting.
  static Optional<ParquetSummary> postpone(FileFormat format, Path output, Configuration conf) {
    // Spark's default, unlike Parquet's, is to write none.
    if (!(format instanceof ParquetFileFormat)
        || (conf.get(ParquetOutputFormat.JOB_SUMMARY_LEVEL) == null
            && conf.get(ParquetOutputFormat.ENABLE_JOB_SUMMARY) == null)) {
      return Optional.empty();
    }
    JobSummaryLevel level = ParquetOutputFormat.getJobSummaryLevel(conf);
    conf.unset(ParquetOutputFormat.ENABLE_JOB_SUMMARY);
    conf.setEnum(ParquetOutputFormat.JOB_SUMMARY_LEVEL, JobSummaryLevel.NONE);
    return Optional.of(new ParquetSummary(output, level));
  }

  /** Writes the summary if the job's committer would have. Spark's subclass for S3 would not. */
  void write(FileCommitProtocol protocol, Configuration conf) {
    if (StockProtocols.committerOf(protocol).getClass() == ParquetOutputCommitter.class) {
      Configuration withSummary = new Configuration(conf);
      withSummary.setEnum(ParquetOutputFormat.JOB_SUMMARY_LEVEL, level);
      ParquetOutputCommitter.writeMetaDataFile(withSummary, output);
    }
  }
}
