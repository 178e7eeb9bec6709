package org.apache.spark.sql.execution.bucketing.planner.source;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.HashScheme;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * The part of a {@link BucketSource} that has one layout, less the buckets that its filter skips.
 *
 * @param keys columns of the scan
 * @param sliceColumn the first sort column, if the files can be read by its ranges
 * @param bucketBytes the size of each bucket that has files
 */
public record StoredBuckets(
    HashScheme scheme,
    List<Attribute> keys,
    Optional<Attribute> firstSortColumn,
    Optional<Attribute> sliceColumn,
    int count,
    Map<Integer, Long> bucketBytes,
    int files) {}
