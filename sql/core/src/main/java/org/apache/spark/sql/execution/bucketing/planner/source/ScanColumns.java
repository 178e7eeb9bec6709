package org.apache.spark.sql.execution.bucketing.planner.source;

import java.util.List;
import java.util.Optional;
import org.apache.spark.brigade.AlignmentMode;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.bucketing.Placement;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.bucketing.spark.Trees;
import org.apache.spark.sql.execution.bucketing.table.catalog.LayoutColumns;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the columns of a layout among those that a scan reads.
 *
 * @param schema all the table's columns, with their declared types
 */
record ScanColumns(List<Attribute> all, StructType schema) {
  /** The layout's keys, as far as the scan reads them. */
  List<Attribute> keys(BucketLayout layout) {
    return layout.keyNames().stream().flatMap(name -> named(name).stream()).toList();
  }

  boolean haveAllKeys(BucketLayout layout) {
    return keys(layout).size() == layout.keys().size();
  }

  Optional<Attribute> firstSortColumn(BucketLayout layout) {
    return layout.sortNames().stream().findFirst().flatMap(this::named);
  }

  /** The column by whose ranges the layout's files could be read. */
  Optional<Attribute> ascending(BucketLayout layout) {
    return all.stream().filter(column -> FileSlices.isSortedBy(layout, column, schema)).findFirst();
  }

  /** Whether files in this layout can be read in the placement's buckets without a shuffle. */
  boolean areInPlace(BucketLayout layout, Placement placement, AlignmentMode mode) {
    return haveAllKeys(layout)
        && (placement.keys().isEmpty()
            || placement.hashesLike(LayoutColumns.scheme(layout, schema), keys(layout)))
        && mode.allows(layout.count(), placement.count());
  }

  /** The same column as the table spells it. A query may use another letter case. */
  Attribute respell(Attribute column) {
    return all.get(Trees.indexOf(all, column).orElseThrow());
  }

  private Optional<Attribute> named(String name) {
    return LayoutColumns.field(schema, name)
        .flatMap(field -> all.stream().filter(c -> c.name().equals(field.name())).findFirst());
  }
}
