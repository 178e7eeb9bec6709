package org.apache.spark.sql.execution.bucketing.statement.change;

import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/**
 * What a statement would do. Each task of the search collects its own, and the driver adds them up.
 */
final class Findings implements Serializable {
  private static final long serialVersionUID = 1;

  // The columns of the rows that the search reports.
  private static final int CLAUSE = 0;
  private static final int OLD_FILE = 1;
  private static final int HAS_NEW_ROW = 2;
  private static final int NEW_PARTITION = 3;
  private static final int FIRST_BUCKET = 4;

  /** The numbers of the files that hold a row which is updated or deleted. */
  final BitSet changedFiles = new BitSet();

  /** The numbers of the files with a row that has a match and stays unchanged. */
  final BitSet matchedFiles = new BitSet();

  /** For the partition values of the new rows: their buckets in each of the layouts. */
  final Map<UnsafeRow, List<BitSet>> newRows = new HashMap<>();

  /** The number of rows that each clause applies to. */
  final long[] rowsOfClause;

  private Findings(int clauses) {
    this.rowsOfClause = new long[clauses];
  }

  /**
   * Collects rows of: the clause; the old row's file; whether there is a new row; its partition
   * values as a struct; and its bucket in each layout.
   */
  static Findings of(Iterator<InternalRow> rows, int clauses, StructType partition) {
    Findings found = new Findings(clauses);
    UnsafeProjection toKey = UnsafeProjection.create(partition);
    while (rows.hasNext()) {
      InternalRow row = rows.next();
      int clause = row.getInt(CLAUSE);
      if (clause == Clause.NONE) {
        found.matchedFiles.set(row.getInt(OLD_FILE));
        continue;
      }
      found.rowsOfClause[clause]++;
      if (!row.isNullAt(OLD_FILE)) {
        found.changedFiles.set(row.getInt(OLD_FILE));
      }
      if (row.getBoolean(HAS_NEW_ROW)) {
        List<BitSet> buckets =
            found.bucketsOf(
                toKey.apply(row.getStruct(NEW_PARTITION, partition.length())),
                row.numFields() - FIRST_BUCKET);
        for (int i = 0; i < buckets.size(); i++) {
          buckets.get(i).set(row.getInt(FIRST_BUCKET + i));
        }
      }
    }
    return found;
  }

  Findings add(Findings other) {
    changedFiles.or(other.changedFiles);
    matchedFiles.or(other.matchedFiles);
    Arrays.setAll(rowsOfClause, i -> rowsOfClause[i] + other.rowsOfClause[i]);
    other.newRows.forEach(
        (values, buckets) -> {
          List<BitSet> own = bucketsOf(values, buckets.size());
          IntStream.range(0, own.size()).forEach(i -> own.get(i).or(buckets.get(i)));
        });
    return this;
  }

  long rowsOf(Clause clause) {
    return rowsOfClause[clause.number()];
  }

  /** The number of rows that some clauses apply to. */
  long rowsOf(Stream<Clause> clauses) {
    return clauses.mapToLong(this::rowsOf).sum();
  }

  private List<BitSet> bucketsOf(UnsafeRow values, int layouts) {
    List<BitSet> buckets = newRows.get(values);
    if (buckets == null) {
      buckets = Stream.generate(BitSet::new).limit(layouts).toList();
      newRows.put(values.copy(), buckets);
    }
    return buckets;
  }
}
