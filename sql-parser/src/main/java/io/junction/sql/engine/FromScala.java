package io.junction.sql.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import scala.jdk.javaapi.CollectionConverters;

/** Scala's collections as Java's. */
final class FromScala {
  private FromScala() {}

  static <T> List<T> list(scala.collection.Seq<T> items) {
    // A copy, because indexing a Scala list takes linear time.
    List<T> list = new ArrayList<>();
    items.foreach(list::add);
    return list;
  }

  static <K, V> Map<K, V> map(scala.collection.Map<K, V> entries) {
    return CollectionConverters.asJava(entries);
  }
}
