package io.junction.spark.filter;

import static io.junction.spark.filter.Predicates.ALL;
import static io.junction.spark.filter.Predicates.NONE;
import static io.junction.spark.filter.Predicates.and;
import static io.junction.spark.filter.Predicates.or;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.FloatType;

/**
 * To Spark the two zeros are equal, and NaN is the greatest value. Iceberg puts -0.0 below 0.0, and
 * leaves NaN out of a file's bounds.
 */
final class FloatColumn extends Column {
  FloatColumn(NamedReference reference, Types.NestedField field) {
    super(reference, field);
  }

  @Override
  Predicate in(List<Object> values) {
    List<Object> numbers = numbers(values);
    return or(numbers.isEmpty() ? NONE : super.in(numbers), hasNaN(values) ? isNaN() : NONE);
  }

  @Override
  Predicate notIn(List<Object> values) {
    List<Object> numbers = numbers(values);
    return and(numbers.isEmpty() ? ALL : super.notIn(numbers), hasNaN(values) ? notNaN() : ALL);
  }

  @Override
  Predicate compare(Comparison comparison, Object value) {
    double number = ((Number) value).doubleValue();
    if (Double.isNaN(number)) {
      return switch (comparison) {
        case LESS -> notNaN();
        case AT_MOST -> notNull();
        case GREATER -> NONE;
        case AT_LEAST -> isNaN();
      };
    }
    boolean lowerZero = comparison == Comparison.LESS || comparison == Comparison.AT_LEAST;
    Predicate range =
        super.compare(comparison, number == 0 ? boxed(lowerZero ? -0.0 : 0.0) : value);
    return comparison.isLowerBound() ? or(range, isNaN()) : range;
  }

  private Predicate isNaN() {
    return super.in(List.of(boxed(Double.NaN)));
  }

  private Predicate notNaN() {
    return super.notIn(List.of(boxed(Double.NaN)));
  }

  /** The values without NaN, and with both zeros for either. */
  private List<Object> numbers(List<Object> values) {
    return values.stream()
        .map(value -> ((Number) value).doubleValue())
        .filter(number -> !number.isNaN())
        .flatMap(number -> number == 0 ? Stream.of(-0.0, 0.0) : Stream.of(number))
        .map(this::boxed)
        .toList();
  }

  private static boolean hasNaN(List<Object> values) {
    return values.stream().anyMatch(value -> Double.isNaN(((Number) value).doubleValue()));
  }

  private Object boxed(double number) {
    if (type instanceof FloatType) {
      return (float) number;
    }
    return number;
  }
}
