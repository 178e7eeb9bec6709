package org.apache.spark.sql.execution.bucketing.stock.overwrite;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitterFactory;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.HadoopMapReduceCommitProtocol;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Recognizes the writes that put their job's id into the name of each file, and that heed the
 * settings for {@code _SUCCESS}. Any other format, protocol or committer might write under the name
 * of an old file.
 */
final class KnownWriters {
  private static final Set<String> PROTOCOLS =
      Set.of(
          HadoopMapReduceCommitProtocol.class.getName(),
          SQLHadoopMapReduceCommitProtocol.class.getName(),
          "org.apache.spark.internal.io.cloud.PathOutputCommitProtocol");

  private static final List<String> FORMAT_PACKAGES =
      List.of(
          "org.apache.spark.sql.execution.datasources.",
          "org.apache.spark.sql.avro.",
          "org.apache.spark.sql.hive.orc.",
          "org.apache.spark.ml.source.");

  private static final List<String> COMMITTER_PACKAGES =
      List.of("org.apache.hadoop.", "org.apache.parquet.", "org.apache.spark.internal.io.cloud.");

  private KnownWriters() {}

  static boolean include(
      FileCommitProtocol protocol, FileFormat format, Path output, Configuration conf) {
    return PROTOCOLS.contains(protocol.getClass().getName())
        && FORMAT_PACKAGES.stream().anyMatch(format.getClass().getName()::startsWith)
        && (!(format instanceof ParquetFileFormat)
            || isUnsetOrKnown(SQLConf.PARQUET_OUTPUT_COMMITTER_CLASS().key(), conf))
        && Stream.of(
                SQLConf.OUTPUT_COMMITTER_CLASS().key(),
                PathOutputCommitterFactory.COMMITTER_FACTORY_CLASS,
                PathOutputCommitterFactory.COMMITTER_FACTORY_SCHEME
                    + "."
                    + output.toUri().getScheme(),
                PathOutputCommitterFactory.NAMED_COMMITTER_CLASS)
            .allMatch(setting -> isUnsetOrKnown(setting, conf));
  }

  private static boolean isUnsetOrKnown(String setting, Configuration conf) {
    String name = conf.getTrimmed(setting, "");
    return name.isEmpty() || COMMITTER_PACKAGES.stream().anyMatch(name::startsWith);
  }
}
