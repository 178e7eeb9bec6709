package org.apache.spark.sql.execution.bucketing.exec.sort;

import java.util.List;
import java.util.function.IntBinaryOperator;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.Template;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.execution.bucketing.exec.codegen.BatchClass;
import org.apache.spark.sql.execution.bucketing.exec.codegen.VectorFields;

/** Sorts each run in a stretch of whole runs. Its class is generated for the sort order. */
public interface StretchSorter extends IntBinaryOperator {
  /** Fills the stretch's range of {@code order} with the indexes of its rows, in sorted order. */
  void sort(Stretch stretch, int[] order);

  static BatchClass<StretchSorter> generate(PartialSortExec sort) {
    CodegenContext ctx = new CodegenContext();
    VectorFields vectors = new VectorFields(ctx, sort.child());
    List<SortOrder> order = Interop.list(sort.sortOrder());
    String methods =
        Template.of(
                """
                public int applyAsInt(int a, int b) {
                  return ${compareRest}(a, b);
                }

                public void sort(${Stretch} stretch, int[] order) {
                  ${loadVectors}
                  int to = stretch.to();
                  int start = stretch.from();
                  while (start < to) {
                    int end = start + 1;
                    while (end < to && ${comparePrefix}(start, end) == 0) end++;
                    if (end - start > ${insertionSortRows}) {
                      ${SortedRun}.sort(order, start, end, this);
                    } else {
                      for (int row = start; row < end; row++) {
                        int slot = row;
                        for (; slot > start && ${compareRest}(order[slot - 1], row) > 0; slot--) {
                          order[slot] = order[slot - 1];
                        }
                        order[slot] = row;
                      }
                    }
                    start = end;
                  }
                }
                """)
            .set("Stretch", Stretch.class.getName())
            .set("SortedRun", SortedRun.class.getName())
            .set("insertionSortRows", SortedRun.INSERTION_SORT_ROWS)
            .set("loadVectors", vectors.load("stretch.batch()"))
            .set("comparePrefix", vectors.comparator(order.subList(0, sort.sorted())))
            .set("compareRest", vectors.comparator(order.subList(sort.sorted(), order.size())))
            .render();
    return new BatchClass<>(StretchSorter.class, ctx, methods);
  }
}
