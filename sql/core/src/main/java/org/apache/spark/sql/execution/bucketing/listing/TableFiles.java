package org.apache.spark.sql.execution.bucketing.listing;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** A fixed list of a table's files, which a query can still read in buckets. */
public final class TableFiles extends DirectoryIndex {
  private final CatalogTable table;

  private TableFiles(
      CatalogTable table,
      HadoopFsRelation relation,
      StructType partitionSchema,
      List<Directory> directories) {
    super(relation.location().rootPaths(), partitionSchema, directories);
    this.table = table;
  }

  /** The relation with only these directories. */
  public static HadoopFsRelation of(
      CatalogTable table, HadoopFsRelation relation, List<Directory> directories) {
    return new TableFiles(table, relation, relation.partitionSchema(), directories)
        .locate(relation, Option.empty());
  }

  /**
   * Returns the relation for reading files that are about to be replaced. No file is skipped as
   * missing or corrupt, since it would be deleted unread. A directory with unproven files is read
   * as unbucketed, since its rows may be misplaced.
   *
   * @param partitionSchema the schema of the directories' partition values
   */
  public static HadoopFsRelation toRewrite(
      CatalogTable table,
      HadoopFsRelation relation,
      StructType partitionSchema,
      List<Directory> directories) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Interop.javaMap(relation.options()));
    options.put(FileSourceOptions.IGNORE_CORRUPT_FILES(), "false");
    options.put(FileSourceOptions.IGNORE_MISSING_FILES(), "false");
    List<Directory> trusted =
        directories.stream()
            .map(
                directory ->
                    directory.isProven()
                        ? directory
                        : directory.unbucketed("its files are not proven"))
            .toList();
    return new HadoopFsRelation(
        new TableFiles(table, relation, partitionSchema, trusted),
        partitionSchema,
        relation.dataSchema(),
        Option.empty(),
        relation.fileFormat(),
        Interop.scalaMap(options),
        relation.sparkSession());
  }

  public CatalogTable table() {
    return table;
  }
}
