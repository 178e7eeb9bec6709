package org.apache.spark.sql.execution.bucketing.scan;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;

/** What EXPLAIN and the SQL tab say about a scan's buckets. */
public final class BucketNotes {
  public static final String UNUSED = "BucketsUnused";
  public static final String PRUNED = "SelectedBuckets";

  private static final TreeNodeTag<Map<String, String>> NOTES = new TreeNodeTag<>("bucketNotes");

  private BucketNotes() {}

  public static void attach(SparkPlan scan, Map<String, String> notes) {
    scan.setTagValue(NOTES, notes);
  }

  public static scala.collection.immutable.Map<String, String> of(SparkPlan scan) {
    Map<String, String> notes =
        new TreeMap<>(Interop.optional(scan.getTagValue(NOTES)).orElse(Map.of()));
    if (scan instanceof BucketedScanExec bucketed) {
      notes.putAll(bucketed.read().describe(Interop.list(bucketed.output())));
    }
    return Interop.scalaMap(notes);
  }

  /** The notes for a scan that has no metadata, each after the separator. */
  public static String text(SparkPlan scan, String separator) {
    return new TreeMap<>(Interop.javaMap(of(scan)))
        .entrySet().stream()
            .map(note -> separator + note.getKey() + ": " + note.getValue())
            .collect(joining());
  }
}
