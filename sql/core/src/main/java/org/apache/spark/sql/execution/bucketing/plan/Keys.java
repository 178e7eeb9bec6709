package org.apache.spark.sql.execution.bucketing.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.bucketing.shim.Trees;

/** An operator's keys by their positions, as a plan further down knows them. Some may be lost. */
record Keys(SortedMap<Integer, Expression> byPosition) {
  static Keys of(List<? extends Expression> keys) {
    SortedMap<Integer, Expression> byPosition = new TreeMap<>();
    keys.forEach(key -> byPosition.put(byPosition.size(), key));
    return new Keys(byPosition);
  }

  boolean isEmpty() {
    return byPosition.isEmpty();
  }

  Expression at(int position) {
    return requireNonNull(byPosition.get(position));
  }

  List<Integer> positionsOf(Expression key) {
    return byPosition.keySet().stream().filter(i -> at(i).semanticEquals(key)).toList();
  }

  Keys map(Function<Expression, Optional<? extends Expression>> rename) {
    SortedMap<Integer, Expression> renamed = new TreeMap<>();
    byPosition.forEach((i, key) -> rename.apply(key).ifPresent(name -> renamed.put(i, name)));
    return new Keys(renamed);
  }

  /** Renames each key that is among {@code from} to the expression that faces it in {@code to}. */
  Keys translate(List<? extends Expression> from, List<? extends Expression> to) {
    return map(key -> Trees.indexOf(from, key).stream().<Expression>mapToObj(to::get).findFirst());
  }

  Keys keep(List<? extends Expression> among) {
    return translate(among, among);
  }
}
