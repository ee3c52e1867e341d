package io.junction.spark.filter;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.AlwaysFalse;
import org.apache.spark.sql.connector.expressions.filter.AlwaysTrue;
import org.apache.spark.sql.connector.expressions.filter.And;
import org.apache.spark.sql.connector.expressions.filter.Or;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;

/** Builds the predicates that Iceberg's scans take. */
final class Predicates {
  static final Predicate ALL = new AlwaysTrue();
  static final Predicate NONE = new AlwaysFalse();

  private Predicates() {}

  static Predicate and(Predicate left, Predicate right) {
    if (left instanceof AlwaysFalse || right instanceof AlwaysTrue) {
      return left;
    }
    return right instanceof AlwaysFalse || left instanceof AlwaysTrue
        ? right
        : new And(left, right);
  }

  static Predicate or(Predicate left, Predicate right) {
    if (left instanceof AlwaysTrue || right instanceof AlwaysFalse) {
      return left;
    }
    return right instanceof AlwaysTrue || left instanceof AlwaysFalse ? right : new Or(left, right);
  }

  /** Takes the values in Spark's internal form. */
  static Predicate of(String operator, Expression term, DataType type, List<?> values) {
    return new Predicate(
        operator,
        Stream.concat(Stream.of(term), values.stream().map(v -> new LiteralValue<>(v, type)))
            .toArray(Expression[]::new));
  }
}
