package org.apache.spark.sql.execution.bucketing.exec.scan;

import com.google.common.collect.AbstractIterator;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.brigade.LoserTree;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Merges sorted rows. A source is advanced only after its row has been used, so none is copied. */
final class RowMerge extends AbstractIterator<InternalRow> {
  private final List<Iterator<InternalRow>> sources;
  private final MergeKey key;
  private final InternalRow[] rows;
  private final LoserTree tree;
  private boolean started;

  RowMerge(List<Iterator<InternalRow>> sources, MergeKey key) {
    this.sources = sources;
    this.key = key;
    this.rows = new InternalRow[sources.size()];
    this.tree = key.newTree(rows.length, (a, b) -> key.compare(rows[a], rows[b]));
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    if (!started) {
      started = true;
      for (int source = 0; source < rows.length; source++) {
        if (advance(source)) {
          tree.setFirstHead(source, key.head(rows[source]));
        }
      }
      tree.start();
    } else if (advance(tree.winner())) {
      tree.replaceHead(key.head(rows[tree.winner()]));
    } else {
      tree.endSource();
    }
    return tree.isEmpty() ? endOfData() : rows[tree.winner()];
  }

  private boolean advance(int source) {
    Iterator<InternalRow> input = sources.get(source);
    if (!input.hasNext()) {
      rows[source] = null;
      return false;
    }
    rows[source] = input.next();
    return true;
  }
}
