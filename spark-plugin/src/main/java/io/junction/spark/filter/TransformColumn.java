package io.junction.spark.filter;

import static io.junction.spark.filter.Predicates.NONE;
import static io.junction.spark.filter.Predicates.or;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.UserDefinedScalarFunc;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * One of Iceberg's partition functions of a column, such as {@code system.days(ts)}. Iceberg
 * applies it to a file's bounds, which is right only while it keeps the order of the file's values.
 */
final class TransformColumn extends Column {
  private final Column source;

  /** Keeps the files with values whose order the function does not keep. */
  private final Predicate disordered;

  private TransformColumn(
      UserDefinedScalarFunc function, DataType type, Column source, Predicate disordered) {
    super(function, type, source.isNested());
    this.source = source;
    this.disordered = disordered;
  }

  static Optional<Column> of(UserDefinedScalarFunc function, Column source) {
    DataType number = DataTypes.IntegerType;
    return Optional.ofNullable(
        switch (function.canonicalName().startsWith("iceberg.") ? function.name() : "") {
          case "bucket", "years", "months" -> new TransformColumn(function, number, source, NONE);
          case "days" -> new TransformColumn(function, DataTypes.DateType, source, NONE);
          case "hours" ->
              source instanceof TimestampColumn time
                  ? new TransformColumn(function, number, source, time.overflowingHours())
                  : null;
          case "truncate" ->
              function.children()[0] instanceof Literal<?> literal
                      && literal.value() instanceof Integer width
                  ? new TransformColumn(
                      function,
                      source.type,
                      source,
                      source instanceof IntegerColumn integer ? integer.overflowing(width) : NONE)
                  : null;
          default -> null;
        });
  }

  /** Timestamps before 1970 are out of order in places, but all stay below zero. */
  @Override
  boolean accepts(Literal<?> literal) {
    return super.accepts(literal)
        && !(source instanceof TimestampColumn && literal.value() instanceof Integer n && n < 0);
  }

  @Override
  Predicate isNull() {
    return source.isNull();
  }

  @Override
  Predicate notNull() {
    return source.notNull();
  }

  @Override
  Predicate in(List<Object> values) {
    return or(super.in(values), disordered);
  }

  @Override
  Predicate notIn(List<Object> values) {
    return or(super.notIn(values), disordered);
  }

  @Override
  Predicate compare(Comparison comparison, Object value) {
    return or(super.compare(comparison, value), disordered);
  }
}
