package org.apache.spark.sql.execution.bucketing.write;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.bucketing.catalog.CatalogEntries;
import org.apache.spark.sql.execution.bucketing.listing.Listings;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;

/**
 * The table that a write goes to. Partitions go by names such as {@code d=1/h=2}; the directory of
 * an unpartitioned table goes by the empty name.
 *
 * @param identifier empty while CREATE TABLE AS SELECT writes a native table, which comes after
 */
public record Destination(
    SparkSession session,
    Path root,
    Optional<TableIdentifier> identifier,
    StructType partitionSchema,
    Configuration hadoopConf) {

  public static Destination of(org.apache.spark.sql.SparkSession session, CatalogTable table) {
    return of(session, table, new Path(table.location()), table.partitionSchema());
  }

  /** For a table that is only declared, and so has neither a location nor columns. */
  static Destination of(
      org.apache.spark.sql.SparkSession session,
      CatalogTable table,
      Path root,
      StructType partitionSchema) {
    return new Destination(
        (SparkSession) session,
        root,
        Optional.of(table.identifier()),
        partitionSchema,
        session.sessionState().newHadoopConfWithOptions(table.storage().properties()));
  }

  public SessionCatalog catalog() {
    return session.sessionState().catalog();
  }

  /** The table as the catalog has it now. */
  public Optional<CatalogTable> table() {
    return identifier.map(name -> CatalogEntries.table(catalog(), name));
  }

  public FileSystem fileSystem() throws IOException {
    return root.getFileSystem(hadoopConf);
  }

  /** Whether the root is that table's directory, or below it. */
  boolean liesIn(CatalogTable table) throws IOException {
    Path other = new Path(table.location());
    String directory = other.getFileSystem(hadoopConf).makeQualified(other) + "/";
    return (fileSystem().makeQualified(root) + "/").startsWith(directory);
  }

  /** With the partition columns that the table has now: it may have been replaced. */
  Destination current() {
    StructType now = table().map(CatalogTable::partitionSchema).orElse(partitionSchema);
    return new Destination(session, root, identifier, now, hadoopConf);
  }

  boolean isPartitioned() {
    return partitionSchema.nonEmpty();
  }

  /** The catalog's partitions that have these values, by name. */
  public Map<String, CatalogTablePartition> partitions(Map<String, String> values) {
    Map<String, CatalogTablePartition> byName = new TreeMap<>();
    if (isPartitioned() && table().filter(CatalogTable::tracksPartitionsInCatalog).isPresent()) {
      Option<scala.collection.immutable.Map<String, String>> filter =
          values.isEmpty() ? Option.empty() : Option.apply(Interop.scalaMap(values));
      for (CatalogTablePartition partition :
          Interop.list(catalog().listPartitions(identifier.orElseThrow(), filter))) {
        byName.put(nameOf(Interop.javaMap(partition.spec())), partition);
      }
    }
    return byName;
  }

  /** The name for values of the first partition columns, or of all. */
  String nameOf(Map<String, String> values) {
    return Stream.of(partitionSchema.fieldNames())
        .takeWhile(values::containsKey)
        .map(column -> ExternalCatalogUtils.getPartitionPathString(column, values.get(column)))
        .collect(joining("/"));
  }

  /** Writers spell the columns in any case, so the values are taken by position. */
  Map<String, String> valuesOf(String name) {
    Map<String, String> values = new HashMap<>();
    if (!name.isEmpty()) {
      for (Tuple2<String, String> part :
          Interop.list(PartitioningUtils.parsePathFragmentAsSeq(name))) {
        values.put(partitionSchema.apply(values.size()).name(), part._2());
      }
    }
    return values;
  }

  /** Where a partition lies unless the catalog says otherwise. */
  Path defaultDirectory(String name) throws IOException {
    return fileSystem().makeQualified(below(root, nameOf(valuesOf(name))));
  }

  Path directory(String name, Map<String, CatalogTablePartition> partitions) throws IOException {
    CatalogTablePartition partition = partitions.get(name);
    if (partition == null) {
      return defaultDirectory(name);
    }
    Path location = new Path(partition.location());
    return location.getFileSystem(hadoopConf).makeQualified(location);
  }

  public List<FileStatus> list(Path directory) throws IOException {
    return Listings.visible(directory.getFileSystem(hadoopConf), directory);
  }

  /** The partition directories below a root that have these values, with their paths. */
  Map<String, Path> walk(Path base, Map<String, String> values) throws IOException {
    String prefix = nameOf(values);
    Map<String, Path> level = Map.of(prefix, below(base, prefix));
    for (int depth = valuesOf(prefix).size(); depth < partitionSchema.length(); depth++) {
      List<String> names = List.copyOf(level.keySet());
      List<List<FileStatus>> listings = Parallel.map(List.copyOf(level.values()), this::list);
      level = new TreeMap<>();
      for (int i = 0; i < names.size(); i++) {
        for (FileStatus child : listings.get(i)) {
          String part = child.getPath().getName();
          if (child.isDirectory() && part.contains("=")) {
            String name = names.get(i).isEmpty() ? part : names.get(i) + "/" + part;
            level.put(nameOf(valuesOf(name)), child.getPath());
          }
        }
      }
    }
    return level;
  }

  static Path below(Path base, String name) {
    return name.isEmpty() ? base : new Path(base, name);
  }
}
