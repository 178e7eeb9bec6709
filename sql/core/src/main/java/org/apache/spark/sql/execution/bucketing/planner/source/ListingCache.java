package org.apache.spark.sql.execution.bucketing.planner.source;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.execution.bucketing.table.listing.TableListing;
import scala.collection.immutable.Seq;

/** The listings of one query, which stay the same while adaptive execution plans it again. */
final class ListingCache {
  private final Map<Key, Optional<TableListing>> listings = new HashMap<>();

  private record Key(Object relation, Optional<TableIdentifier> table, Seq<Expression> filters) {
    static Key of(TableScan scan) {
      // Dynamic pruning and subqueries have no values yet.
      List<Expression> known =
          Interop.list(scan.partitionFilters()).stream()
              .filter(filter -> !filter.exists(part -> part instanceof PlanExpression))
              .toList();
      return new Key(
          scan.relation(), scan.table().map(CatalogTable::identifier), Interop.seq(known));
    }
  }

  /** Lists the scan's files on the first call. Empty if they cannot be read one by one. */
  Optional<TableListing> get(TableScan scan) {
    return listings.computeIfAbsent(Key.of(scan), key -> list(scan, key.filters));
  }

  /** The listing, if planning has had a reason to make it. */
  Optional<TableListing> getIfListed(TableScan scan) {
    return listings.getOrDefault(Key.of(scan), Optional.empty());
  }

  private static Optional<TableListing> list(TableScan scan, Seq<Expression> partitionFilters) {
    try {
      return scan.list(partitionFilters);
    } catch (IOException e) {
      throw BucketError.unchecked(e);
    }
  }
}
