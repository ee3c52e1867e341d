package io.junction.spark;

import java.util.List;
import java.util.function.Function;
import scala.PartialFunction;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/** Converts to and from the Scala types that Spark's plans are made of. */
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(List<T> list) {
    return CollectionConverters.asScala(list).toList();
  }

  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only copied.
  public static <T> Seq<T> seqOf(T... items) {
    return seq(List.of(items));
  }

  public static <T> List<T> list(Seq<T> seq) {
    return List.copyOf(CollectionConverters.asJava(seq));
  }

  /** A rule for the nodes of one type. */
  public static <N, T extends N> PartialFunction<N, N> onEach(Class<T> type, Function<T, N> rule) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(N node) {
        return type.isInstance(node);
      }

      @Override
      public <A extends N, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
        if (!isDefinedAt(node)) {
          return otherwise.apply(node);
        }
        @SuppressWarnings("unchecked") // Scala declares B a supertype of N, which Java cannot.
        B result = (B) rule.apply(type.cast(node));
        return result;
      }
    };
  }
}
