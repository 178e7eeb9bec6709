package org.apache.spark.sql.catalyst.bucketing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/** Converts between Spark's Scala collections and ours. */
public final class Interop {
  private Interop() {}

  public static <T> List<T> list(scala.collection.Seq<T> seq) {
    return List.copyOf(CollectionConverters.asJava(seq));
  }

  public static <T> Seq<T> seq(List<? extends T> list) {
    return CollectionConverters.asScala(List.<T>copyOf(list)).toList();
  }

  public static <T> Seq<T> emptySeq() {
    return seq(List.of());
  }

  public static <K, V> Map<K, V> javaMap(scala.collection.Map<K, V> map) {
    return CollectionConverters.asJava(map);
  }

  public static <K, V> scala.collection.immutable.Map<K, V> scalaMap(Map<K, V> map) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(map));
  }

  public static <K, V> scala.collection.immutable.Map<K, V> updated(
      scala.collection.Map<K, V> map, K key, V value) {
    Map<K, V> copy = new HashMap<>(javaMap(map));
    copy.put(key, value);
    return scalaMap(copy);
  }

  public static <T> Optional<T> optional(Option<T> option) {
    return OptionConverters.toJava(option);
  }

  public static <T> Option<T> option(Optional<T> optional) {
    return OptionConverters.toScala(optional);
  }
}
