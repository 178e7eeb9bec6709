package org.apache.spark.sql.execution.bucketing.publish;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.brigade.publish.Chores;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.bucketing.catalog.CatalogEntries;
import org.apache.spark.sql.execution.bucketing.catalog.PartitionNames;
import org.apache.spark.sql.execution.bucketing.listing.WholeDirectories;
import org.apache.spark.sql.execution.bucketing.storage.Links;
import org.apache.spark.sql.execution.bucketing.storage.Listings;
import org.apache.spark.sql.execution.bucketing.storage.Parallel;
import org.apache.spark.sql.execution.bucketing.storage.PublishErrors;
import org.apache.spark.sql.execution.command.CommandUtils;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;

/**
 * The table that a write goes to.
 *
 * @param identifier empty during a native CREATE TABLE AS SELECT, which creates the table only
 *     after the write
 */
public record Destination(
    SparkSession session,
    Path root,
    Optional<TableIdentifier> identifier,
    StructType partitionSchema,
    Configuration hadoopConf) {

  /** Up to so many partitions are fetched without first asking which of them exist. */
  private static final int FETCHED_SINGLY = 8;

  public static Destination of(org.apache.spark.sql.SparkSession session, CatalogTable table) {
    return of(session, table, new Path(table.location()), table.partitionSchema());
  }

  /** For a table that is only declared, and so has neither a location nor columns. */
  public static Destination of(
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

  /** The same, but empty also if it has been dropped. */
  public Optional<CatalogTable> findTable() {
    return identifier.flatMap(name -> CatalogEntries.find(catalog(), name));
  }

  /** Lists the table's directories as a query would. */
  public WholeDirectories wholeDirectories() throws IOException {
    return new WholeDirectories(session, root, hadoopConf);
  }

  public FileSystem fileSystem() throws IOException {
    return root.getFileSystem(hadoopConf);
  }

  /** Whether the root is that table's directory, or below it. */
  public boolean liesIn(CatalogTable table) throws IOException {
    return table.storage().locationUri().isDefined()
        && isWithin(resolved(root), resolved(new Path(table.location())));
  }

  /** Whether dropping that table would delete the root's files. */
  public boolean isOwnedBy(CatalogTable table) throws IOException {
    return CatalogEntries.ownsFiles(table) && liesIn(table);
  }

  /** Whether the root is that table's directory. */
  public boolean isAt(CatalogTable table) throws IOException {
    return resolved(root).equals(resolved(new Path(table.location())));
  }

  static boolean isWithin(Path path, Path directory) {
    return (path + "/").startsWith(directory + "/");
  }

  /**
   * Refreshes the session's caches and the table's statistics. Failures are only logged, because
   * the statement has already had its effect.
   */
  public void refresh() {
    TableIdentifier name = identifier.orElseThrow();
    Chores.attempt(() -> catalog().refreshTable(name));
    Chores.attempt(() -> session.catalog().refreshTable(name.quotedString()));
    Chores.attempt(() -> CommandUtils.updateTableStats(session, table().orElseThrow()));
  }

  /** Throws unless files that were written for a table fit the one that the catalog has now. */
  public void requireSameTable(Optional<CatalogTable> now, CatalogTable planned) {
    if (now.isEmpty()) {
      throw PublishErrors.conflict(root, "it dropped or renamed the table");
    }
    CatalogTable table = now.get();
    if (!new Path(table.location()).equals(root)) {
      throw PublishErrors.conflict(root, "it moved the table");
    }
    // Merely altering an entry can add options to it, so they count only if the table is new.
    if (!CatalogEntries.takesFilesOf(table, planned)
        || (table.createTime() != planned.createTime()
            && !table.storage().properties().equals(planned.storage().properties()))) {
      throw PublishErrors.conflict(root, "it changed the table's columns, format or options");
    }
  }

  /** The values of a PARTITION clause, under the table's own column names. */
  public Map<String, String> normalize(scala.collection.immutable.Map<String, String> clause) {
    return Interop.javaMap(
        ExternalCatalogUtils.convertNullPartitionValues(
            org.apache.spark.sql.util.PartitioningUtils.normalizePartitionSpec(
                clause,
                partitionSchema,
                identifier.orElseThrow().quotedString(),
                session.sessionState().conf().resolver())));
  }

  /** Returns a copy with the table's present partition columns, since it may have been replaced. */
  Destination withColumnsOf(Optional<CatalogTable> table) {
    StructType now = table.map(CatalogTable::partitionSchema).orElse(partitionSchema);
    return new Destination(session, root, identifier, now, hadoopConf);
  }

  public boolean isPartitioned() {
    return partitionSchema.nonEmpty();
  }

  /** The catalog's partitions that have these values. */
  public Map<Partition, CatalogTablePartition> partitions(Map<String, String> values) {
    return isPartitioned() && table().filter(CatalogTable::tracksPartitionsInCatalog).isPresent()
        ? byName(Interop.list(catalog().listPartitions(identifier.orElseThrow(), filter(values))))
        : Map.of();
  }

  /** Fetches those of these partitions that exist in the catalog. */
  public Map<Partition, CatalogTablePartition> fetch(
      CatalogTable table, Collection<Partition> names) {
    List<Partition> wanted = names.stream().filter(this::hasAllColumns).toList();
    if (!PartitionEntries.tracksPartitions(table) || wanted.isEmpty()) {
      return Map.of();
    }
    if (wanted.size() > FETCHED_SINGLY) {
      Map<String, String> common = new HashMap<>(valuesOf(wanted.get(0)));
      wanted.forEach(name -> common.entrySet().retainAll(valuesOf(name).entrySet()));
      Map<String, String> leading = valuesOf(nameOf(common));
      Set<Partition> existing = Set.copyOf(partitionNames(leading));
      wanted = wanted.stream().filter(existing::contains).toList();
      if (wanted.size() > FETCHED_SINGLY && wanted.size() == existing.size()) {
        return partitions(leading);
      }
    }
    ExternalCatalog external = catalog().externalCatalog();
    return byName(
        wanted.stream()
            .map(name -> Interop.scalaMap(valuesOf(name)))
            .map(
                spec ->
                    external.getPartitionOption(table.database(), table.identifier().table(), spec))
            .flatMap(found -> Interop.optional(found).stream())
            .toList());
  }

  /**
   * Lists the names of the partitions that have these values. That is cheaper than fetching them,
   * and no metastore limits their number.
   */
  public List<Partition> partitionNames(Map<String, String> values) {
    return Interop.list(catalog().listPartitionNames(identifier.orElseThrow(), filter(values)))
        .stream()
        .map(this::partitionAt)
        .toList();
  }

  /** Returns the partition with these values, which may be for only the leading columns. */
  public Partition nameOf(Map<String, String> values) {
    return PartitionNames.of(values, partitionSchema);
  }

  /** The partition of a relative path, whose writer may have spelt the columns in any case. */
  public Partition partitionAt(String path) {
    return nameOf(valuesOf(new Partition(path)));
  }

  /** Returns a partition's values, matched to the partition columns by position. */
  public Map<String, String> valuesOf(Partition partition) {
    Map<String, String> values = new HashMap<>();
    if (!partition.equals(Partition.ROOT)) {
      for (Tuple2<String, String> part :
          Interop.list(PartitioningUtils.parsePathFragmentAsSeq(partition.name()))) {
        values.put(partitionSchema.apply(values.size()).name(), part._2());
      }
    }
    return values;
  }

  /** Where a partition lies unless the catalog says otherwise. */
  public Path defaultDirectory(Partition partition) throws IOException {
    return below(qualified(root), partition);
  }

  public Path directory(Partition name, Map<Partition, CatalogTablePartition> partitions)
      throws IOException {
    CatalogTablePartition entry = partitions.get(name);
    return entry == null ? defaultDirectory(name) : qualified(new Path(entry.location()));
  }

  public List<FileStatus> list(Path directory) throws IOException {
    return Listings.visible(directory.getFileSystem(hadoopConf), directory);
  }

  /** The partition directories below a root, with their paths. */
  public Map<Partition, Path> walk(Path base) throws IOException {
    Map<Partition, Path> level = Map.of(Partition.ROOT, base);
    for (int depth = 0; depth < partitionSchema.length(); depth++) {
      List<Partition> names = List.copyOf(level.keySet());
      List<List<FileStatus>> listings = Parallel.map(List.copyOf(level.values()), this::list);
      level = new TreeMap<>();
      for (int i = 0; i < names.size(); i++) {
        for (FileStatus child : listings.get(i)) {
          String part = child.getPath().getName();
          if (child.isDirectory() && part.contains("=")) {
            level.put(partitionAt(depth == 0 ? part : names.get(i) + "/" + part), child.getPath());
          }
        }
      }
    }
    return level;
  }

  public static Path below(Path base, Partition partition) {
    return new Path(partition.directoryIn(base.toString()));
  }

  /**
   * Whether a name has a value for each partition column. A journal may be from an earlier table in
   * this directory, which had other columns.
   */
  private boolean hasAllColumns(Partition partition) {
    String[] parts = partition.name().split("/", -1);
    return parts.length == partitionSchema.length()
        && Stream.of(parts).allMatch(part -> part.matches("[^=]+=.+"));
  }

  Map<Partition, CatalogTablePartition> byName(List<CatalogTablePartition> partitions) {
    Map<Partition, CatalogTablePartition> byName = new TreeMap<>();
    partitions.forEach(entry -> byName.put(PartitionNames.of(entry, partitionSchema), entry));
    return byName;
  }

  /**
   * Returns a canonical path. One directory may have several, through a link, a mount table or a
   * default port.
   */
  private Path resolved(Path path) throws IOException {
    FileSystem fs = path.getFileSystem(hadoopConf);
    return Links.resolve(fs.exists(path) ? fs.resolvePath(path) : fs.makeQualified(path));
  }

  private Path qualified(Path path) throws IOException {
    return path.getFileSystem(hadoopConf).makeQualified(path);
  }

  private static Option<scala.collection.immutable.Map<String, String>> filter(
      Map<String, String> values) {
    return values.isEmpty() ? Option.empty() : Option.apply(Interop.scalaMap(values));
  }
}
