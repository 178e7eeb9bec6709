package org.apache.spark.sql.execution.bucketing.write;

import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;

/** The catalog's entries for a table and some of its partitions, read under the table's lock. */
record TableState(Optional<CatalogTable> table, Map<String, CatalogTablePartition> partitions) {

  /**
   * Fetches the partitions that share the leading values of all those named, which are often few.
   */
  static TableState read(Destination destination, Collection<String> names) {
    Map<String, String> common = new HashMap<>();
    for (String column : destination.partitionSchema().fieldNames()) {
      Set<Optional<String>> values =
          names.stream()
              .map(name -> Optional.ofNullable(destination.valuesOf(name).get(column)))
              .collect(toSet());
      if (values.size() != 1 || values.contains(Optional.<String>empty())) {
        break;
      }
      common.put(column, values.iterator().next().orElseThrow());
    }
    return new TableState(
        destination.table(), names.isEmpty() ? Map.of() : destination.partitions(common));
  }
}
