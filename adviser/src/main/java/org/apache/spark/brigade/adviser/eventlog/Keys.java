package org.apache.spark.brigade.adviser.eventlog;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The columns that hold an operator's keys at some point further down the plan.
 *
 * @param positions for each column's id, which of the operator's keys it holds
 */
record Keys(Map<Long, Integer> positions) {
  static final Keys NONE = new Keys(Map.of());

  /** Two columns with equal values, by their ids. */
  record Link(long from, long to) {
    Link reversed() {
      return new Link(to, from);
    }

    /** Links the columns at equal indexes. */
    static List<Link> byIndex(List<Long> from, List<Long> to) {
      return IntStream.range(0, Math.min(from.size(), to.size()))
          .mapToObj(i -> new Link(from.get(i), to.get(i)))
          .toList();
    }
  }

  /** Those of an operator's keys that are plain columns. */
  static Keys of(ExpressionList keys) {
    Map<Long, Integer> positions = new TreeMap<>();
    for (int i = 0; i < keys.items().size(); i++) {
      Optional<Long> id = keys.keyId(i);
      if (id.isPresent()) {
        positions.putIfAbsent(id.get(), i);
      }
    }
    return new Keys(positions);
  }

  boolean isEmpty() {
    return positions.isEmpty();
  }

  /** Follows the links, and drops the columns that have none. */
  Keys follow(Collection<Link> links) {
    Map<Long, Integer> followed = new TreeMap<>();
    for (Link link : links) {
      Integer position = positions.get(link.from());
      if (position != null) {
        followed.putIfAbsent(link.to(), position);
      }
    }
    return new Keys(followed);
  }

  /** Adds all columns that can be reached over the links. */
  Keys spread(Collection<Link> links) {
    Map<Long, Integer> all = new TreeMap<>(follow(links).positions);
    all.putAll(positions);
    return all.size() == positions.size() ? this : new Keys(all).spread(links);
  }

  Keys keep(Keys among) {
    Map<Long, Integer> kept = new TreeMap<>(positions);
    kept.keySet().retainAll(among.positions.keySet());
    return new Keys(kept);
  }
}
