package org.apache.spark.sql.execution.bucketing.operator;

/**
 * A stage's input that carries the buffered side of one join along. A generated stage takes at most
 * two inputs; this way any number of joins fit in it.
 */
public final class SideInput<T> extends scala.collection.AbstractIterator<T> {
  private final scala.collection.Iterator<T> main;
  private final scala.collection.Iterator<?> side;
  private final int join;

  public SideInput(scala.collection.Iterator<T> main, scala.collection.Iterator<?> side, int join) {
    this.main = main;
    this.side = side;
    this.join = join;
  }

  public static scala.collection.Iterator<?> find(scala.collection.Iterator<?> input, int join) {
    SideInput<?> carrier = (SideInput<?>) input;
    return carrier.join == join ? carrier.side : find(carrier.main, join);
  }

  @Override
  public boolean hasNext() {
    return main.hasNext();
  }

  @Override
  public T next() {
    return main.next();
  }
}
