package org.apache.spark.sql.execution.bucketing.table.rewrite;

import com.google.common.collect.Maps;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Reads a Hive table some of whose partitions have another format than the table.
 *
 * @param others the format of each file of those partitions, by {@link #key}
 */
record MixedFormat(FileFormat usual, Map<String, FileFormat> others) implements FileFormat {
  private record Reader(
      RowReaders.Reader usual, Map<String, RowReaders.Reader> others, StructType columns)
      implements Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>, Serializable {
    @Override
    public scala.collection.Iterator<InternalRow> apply(PartitionedFile file) {
      // A scan converts the rows of Parquet's vectorized reader only if it knows of that reader.
      UnsafeProjection toUnsafe = UnsafeProjection.create(columns);
      return others.getOrDefault(key(file.toPath()), usual).read().apply(file).map(toUnsafe);
    }
  }

  static String key(Path file) {
    return file.toUri().getPath();
  }

  @Override
  public Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>
      buildReaderWithPartitionValues(
          SparkSession session,
          StructType dataSchema,
          StructType partitionSchema,
          StructType requiredSchema,
          Seq<Filter> filters,
          scala.collection.immutable.Map<String, String> options,
          Configuration hadoopConf) {
    Function<FileFormat, RowReaders.Reader> build =
        format ->
            new RowReaders.Reader(
                format.buildReaderWithPartitionValues(
                    session,
                    dataSchema,
                    partitionSchema,
                    requiredSchema,
                    Interop.emptySeq(),
                    Interop.updated(options, FileFormat.OPTION_RETURNING_BATCH(), "false"),
                    new Configuration(hadoopConf)));
    Map<FileFormat, RowReaders.Reader> built = new HashMap<>();
    return new Reader(
        build.apply(usual),
        Map.copyOf(Maps.transformValues(others, format -> built.computeIfAbsent(format, build))),
        requiredSchema.merge(partitionSchema, /* caseSensitive= */ true));
  }

  @Override
  public Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      Seq<FileStatus> files) {
    return Option.empty();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    return usual.prepareWrite(session, job, options, schema);
  }

  @Override
  public String toString() {
    return usual + " and others";
  }
}
