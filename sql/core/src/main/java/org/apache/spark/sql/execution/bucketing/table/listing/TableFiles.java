package org.apache.spark.sql.execution.bucketing.table.listing;

import java.util.List;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** A fixed list of a table's files, which a query can still read in buckets. */
public final class TableFiles extends DirectoryIndex {
  private final CatalogTable table;

  /** {@code partitionSchema} is the schema of the directories' partition values. */
  public TableFiles(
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

  public CatalogTable table() {
    return table;
  }
}
