package org.apache.spark.sql.hive.bucketing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.BucketLayout.Column;
import org.apache.spark.brigade.BucketLayout.Direction;
import org.apache.spark.brigade.BucketLayout.SortColumn;
import org.apache.spark.brigade.LayoutLabel;
import org.apache.spark.sql.execution.bucketing.table.catalog.LayoutColumns;
import org.apache.spark.sql.hive.HiveExternalCatalog;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A table's bucket fields as the metastore has them, which may be anything that some tool stored.
 */
public record BucketFields(int count, List<String> keys, List<String> order) {
  /** Reads the table properties in which Spark keeps a bucket spec. */
  public static Optional<BucketFields> ofSparksCopy(Map<String, String> parameters) {
    return Optional.ofNullable(parameters.get(HiveExternalCatalog.DATASOURCE_SCHEMA_NUMBUCKETS()))
        .map(
            count ->
                new BucketFields(
                    NumberUtils.toInt(count),
                    numbered(parameters, HiveExternalCatalog.DATASOURCE_SCHEMA_BUCKETCOL_PREFIX()),
                    numbered(parameters, HiveExternalCatalog.DATASOURCE_SCHEMA_SORTCOL_PREFIX())));
  }

  public static boolean isValidCount(int count) {
    return count > 0 && count <= SQLConf.get().bucketingMaxBuckets();
  }

  /** Whether the count is in range, and no column is named twice or is a partition column. */
  public boolean isValid(List<String> partitionColumns) {
    return isValidCount(count)
        && Stream.of(keys, order).allMatch(names -> Set.copyOf(names).size() == names.size())
        && columns().noneMatch(partitionColumns::contains);
  }

  public boolean areAmong(List<String> tableColumns) {
    return columns().allMatch(name -> LayoutColumns.indexOf(tableColumns, name).isPresent());
  }

  /**
   * The fields as a value of {@code brigade.layout.next}, whose reader takes the hash and the types
   * from the table, and says what is wrong with the rest.
   */
  public String asNextLayout() {
    if (keys.isEmpty()) {
      return LayoutLabel.format(Optional.empty());
    }
    return LayoutLabel.format(
        new BucketLayout(
            BucketHash.SPARK,
            keys.stream().map(name -> new Column(name, "")).toList(),
            count > 0 ? count : Integer.MAX_VALUE,
            order.stream()
                .map(name -> new SortColumn(new Column(name, ""), Direction.ASC))
                .toList()));
  }

  private Stream<String> columns() {
    return Stream.concat(keys.stream(), order.stream());
  }

  private static List<String> numbered(Map<String, String> parameters, String prefix) {
    List<String> values = new ArrayList<>();
    for (String value; (value = parameters.get(prefix + values.size())) != null; ) {
      values.add(value);
    }
    return values;
  }
}
