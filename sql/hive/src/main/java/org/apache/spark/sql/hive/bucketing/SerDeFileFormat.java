package org.apache.spark.sql.hive.bucketing;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde.serdeConstants;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyTypes;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.spark.CompactConfiguration;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.hive.HiveShim;
import org.apache.spark.sql.hive.bucketing.SerDeFileReader.Storage;
import org.apache.spark.sql.hive.client.HiveClientImpl;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.SchemaUtils;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/** A SerDe table as a file format, so that one bucketed scan serves every kind of table. */
final class SerDeFileFormat implements FileFormat, DataSourceRegister {
  private final CatalogTable table;
  private final Map<String, Storage> byDirectory = new HashMap<>();
  private @Nullable CompressionCodecFactory codecs;

  SerDeFileFormat(CatalogTable table, List<CatalogTablePartition> partitions) {
    this.table = table;
    Map<Storage, Storage> distinct = new HashMap<>();
    for (CatalogTablePartition partition : partitions) {
      Storage storage = distinct.computeIfAbsent(Storage.of(partition.storage()), first -> first);
      byDirectory.put(SerDeFileReader.key(new Path(partition.location())), storage);
    }
  }

  @Override
  public Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoopConf) {
    Table hive = HiveClientImpl.toHiveTable(table, Option.empty());
    List<String> names = List.of(requiredSchema.fieldNames());
    HiveShim.appendReadColumns(
        hadoopConf,
        Interop.seq(Lists.transform(names, dataSchema::fieldIndex)),
        Interop.seq(names));
    hadoopConf.set(serdeConstants.LIST_COLUMNS, String.join(",", dataSchema.fieldNames()));
    hadoopConf.set(
        serdeConstants.LIST_COLUMN_TYPES,
        Stream.of(dataSchema.fields())
            .map(KeyTypes::declared)
            .map(SerDeFileFormat::hiveType)
            .collect(joining(",")));
    return new SerDeFileReader(
        SerializableConfiguration.broadcast(
            session.sparkContext(), new CompactConfiguration(hadoopConf)),
        new TableDesc(hive.getInputFormatClass(), hive.getOutputFormatClass(), hive.getMetadata()),
        Storage.of(table.storage()),
        byDirectory,
        requiredSchema);
  }

  private static String hiveType(DataType type) {
    return SchemaUtils.replaceCollatedStringWithString(type).catalogString();
  }

  @Override
  public boolean isSplitable(
      SparkSession session, scala.collection.immutable.Map<String, String> options, Path path) {
    if (codecs == null) {
      codecs = new CompressionCodecFactory(session.sessionState().newHadoopConf());
    }
    return codecs.getCodec(path) == null;
  }

  @Override
  public Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      Seq<FileStatus> files) {
    return Option.apply(table.dataSchema());
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    throw new UnsupportedOperationException("HiveFileFormat writes SerDe tables");
  }

  @Override
  public String shortName() {
    return "hive";
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SerDeFileFormat format
        && table.storage().equals(format.table.storage())
        && byDirectory.equals(format.byDirectory);
  }

  @Override
  public int hashCode() {
    return table.storage().hashCode();
  }

  @Override
  public String toString() {
    return "Hive " + table.storage().serde().get();
  }
}
