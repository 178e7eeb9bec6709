package org.apache.spark.brigade.upstream.queries;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;

/**
 * Decides about a query whose answer on bucketed tables is not the golden one.
 *
 * <p>That is a difference, unless Spark's own operators also give several answers when they get the
 * same rows from memory in several orders. Then the query is run again with its ties broken, and
 * must agree with those operators. It is left out only if they still give several answers.
 */
record GoldenJudge(SparkSession spark, Map<String, String> settings, Execution.Shape shape) {
  private static final int SHUFFLES = 4;

  /** With these, joins and aggregates hand on rows in the order in which they get them. */
  private static final Map<String, String> KEEP_INPUT_ORDER =
      Map.of(Sessions.BROADCAST_THRESHOLD, "10m", Sessions.SHUFFLE_PARTITIONS, "1");

  Verdict judge(
      QueryTemplate query, Function<Source, LogicalPlan> bucketed, Answer golden, Answer actual) {
    if (golden.isError() || actual.isError()) {
      return Verdict.DIFFERENT;
    } else if (!query.plan().deterministic()) {
      // Even with a seed, rand() depends on the row's partition and its place there.
      return Verdict.ORDER_DEPENDENT;
    }
    Answer asGiven = asGiven(query);
    if (inOtherOrders(query).allMatch(other -> shape.agree(asGiven, other))) {
      return Verdict.DIFFERENT;
    }

    QueryTemplate ordered = query.inTotalOrder();
    Answer expected = asGiven(ordered);
    Execution again = Execution.of(spark, settings, ordered.fill(bucketed), shape);
    if (!expected.isError() && !again.answer().isError()) {
      if (shape.agree(expected, again.answer())) {
        return Verdict.SAME_IN_TOTAL_ORDER;
      } else if (couldBeAmong(
          Stream.concat(Stream.of(expected), inOtherOrders(ordered)).toList(), again.answer())) {
        return Verdict.ORDER_DEPENDENT;
      }
    }
    System.out.println("The next query, with its ties broken:");
    again.logDifference(expected, shape.doubleColumns());
    return Verdict.DIFFERENT;
  }

  /** Whether the answers vary, and the actual one has what they have in common. */
  private boolean couldBeAmong(List<Answer> answers, Answer actual) {
    Answer first = answers.get(0);
    if (answers.stream().allMatch(other -> shape.agree(first, other))) {
      return false;
    } else if (answers.stream().allMatch(other -> shape.agree(first.sorted(), other.sorted()))) {
      return shape.agree(first.sorted(), actual.sorted());
    }
    return answers.stream().anyMatch(other -> other.rowCount() == actual.rowCount());
  }

  private Answer asGiven(QueryTemplate query) {
    return inMemory(query, KEEP_INPUT_ORDER, rows -> {});
  }

  /** Runs the query only as far as the stream is read. */
  private Stream<Answer> inOtherOrders(QueryTemplate query) {
    List<Supplier<Answer>> runs = new ArrayList<>();
    runs.add(() -> inMemory(query, KEEP_INPUT_ORDER, Collections::reverse));
    runs.add(() -> inMemory(query, Map.of(), rows -> {}));
    Random random = Seeds.random(0);
    for (int shuffle = 0; shuffle < SHUFFLES; shuffle++) {
      runs.add(() -> inMemory(query, KEEP_INPUT_ORDER, rows -> Collections.shuffle(rows, random)));
    }
    return runs.stream().map(Supplier::get).filter(answer -> !answer.isError());
  }

  private Answer inMemory(
      QueryTemplate query, Map<String, String> overrides, Consumer<List<InternalRow>> reorder) {
    LogicalPlan plan =
        query.fill(
            source -> {
              List<InternalRow> rows = new ArrayList<>(source.rows());
              reorder.accept(rows);
              return source.withRows(rows);
            });
    return Execution.of(spark, overrides, plan, shape).answer();
  }
}
