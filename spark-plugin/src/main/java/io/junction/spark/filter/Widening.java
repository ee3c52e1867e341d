package io.junction.spark.filter;

import static io.junction.spark.filter.Predicates.ALL;
import static io.junction.spark.filter.Predicates.NONE;
import static io.junction.spark.filter.Predicates.and;
import static io.junction.spark.filter.Predicates.or;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.UserDefinedScalarFunc;
import org.apache.spark.sql.connector.expressions.filter.AlwaysTrue;
import org.apache.spark.sql.connector.expressions.filter.And;
import org.apache.spark.sql.connector.expressions.filter.Not;
import org.apache.spark.sql.connector.expressions.filter.Or;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Turns a SQL condition into a filter with which Iceberg keeps every row that it must.
 *
 * <p>SQL has three truth values and Iceberg two, so no NOT gets through: each is pushed into the
 * comparisons, and NULLs are asked for by name. What {@link Column} does not allow keeps all rows.
 */
public final class Widening {
  /** The rows for which a condition has this value, and perhaps those for which it is NULL. */
  private record Wanted(boolean value, boolean orNull) {
    Wanted negated() {
      return new Wanted(!value, orNull);
    }
  }

  private final Table table;
  private final Schema schema;
  private final boolean partitionsOnly;

  /** Takes the schema that conditions refer to, which is an earlier one under time travel. */
  public Widening(Table table, Schema schema) {
    this(table, schema, false);
  }

  private Widening(Table table, Schema schema, boolean partitionsOnly) {
    this.table = table;
    this.schema = schema;
    this.partitionsOnly = partitionsOnly;
  }

  /** For filters that will meet partition values, but no file's statistics. */
  Widening forPartitions() {
    return new Widening(table, schema, true);
  }

  /** One filter for each condition that narrows a scan. Together they keep every matching row. */
  Predicate[] each(Predicate[] conditions) {
    return List.of(conditions).stream()
        .map(this::matching)
        .filter(filter -> !(filter instanceof AlwaysTrue))
        .toArray(Predicate[]::new);
  }

  /** Keeps every row for which the condition is true. */
  Predicate matching(Predicate condition) {
    return widen(condition, new Wanted(true, false));
  }

  /** Keeps every row for which the condition is false or NULL. */
  Predicate notMatching(Predicate condition) {
    return widen(condition, new Wanted(false, true));
  }

  Optional<Column> column(Expression expression) {
    if (expression instanceof UserDefinedScalarFunc function && function.children().length > 0) {
      Expression last = function.children()[function.children().length - 1];
      return last instanceof NamedReference source && !isIdentityPartition(source)
          ? column(last).flatMap(column -> TransformColumn.of(function, column))
          : Optional.empty();
    }
    return expression instanceof NamedReference reference
        ? Column.find(table, schema, reference)
        : Optional.empty();
  }

  /** Iceberg would compare such a partition's value with the constant, and forget the function. */
  private boolean isIdentityPartition(NamedReference reference) {
    Types.NestedField field = schema.findField(String.join(".", reference.fieldNames()));
    return field != null && Column.transforms(table, field).contains("identity");
  }

  private Predicate widen(Predicate condition, Wanted wanted) {
    if (condition instanceof Not not) {
      return widen(not.child(), wanted.negated());
    } else if (condition instanceof And || condition instanceof Or) {
      Predicate left = widen((Predicate) condition.children()[0], wanted);
      Predicate right = widen((Predicate) condition.children()[1], wanted);
      return (condition instanceof And) == wanted.value() ? and(left, right) : or(left, right);
    } else if (condition instanceof Literal<?> constant) {
      return Boolean.valueOf(wanted.value()).equals(constant.value()) ? ALL : NONE;
    }
    Expression[] operands = condition.children();
    Optional<Column> column = operands.length == 0 ? Optional.empty() : column(operands[0]);
    if (column.isEmpty()) {
      return ALL;
    }
    List<Object> values = new ArrayList<>();
    for (int i = 1; i < operands.length; i++) {
      if (!(operands[i] instanceof Literal<?> literal) || !column.get().accepts(literal)) {
        return ALL;
      } else if (literal.value() != null) {
        values.add(literal.value());
      }
    }
    return test(
        condition.name(), column.get(), values, values.size() < operands.length - 1, wanted);
  }

  private Predicate test(
      String operator, Column column, List<Object> values, boolean hasNull, Wanted wanted) {
    return switch (operator) {
      case "IS_NULL" -> wanted.value() ? nulls(column) : column.notNull();
      case "IS_NOT_NULL" -> test("IS_NULL", column, values, hasNull, wanted.negated());
      case "<=>" ->
          hasNull
              ? test("IS_NULL", column, values, true, wanted)
              : membership(column, values, false, new Wanted(wanted.value(), !wanted.value()));
      case "=", "IN" -> membership(column, values, hasNull, wanted);
      case "<>" -> membership(column, values, hasNull, wanted.negated());
      case "<", "<=", ">", ">=", "STARTS_WITH" -> {
        if (hasNull) {
          yield wanted.orNull() ? ALL : NONE;
        }
        yield withNulls(column, range(operator, column, values.get(0), wanted.value()), wanted);
      }
      default -> ALL;
    };
  }

  private Predicate membership(Column column, List<Object> values, boolean hasNull, Wanted wanted) {
    // With a NULL in the list, a value that is not found gives NULL, and never false.
    if (values.isEmpty() || (hasNull && wanted.value() == wanted.orNull())) {
      return wanted.orNull() ? ALL : NONE;
    }
    return withNulls(column, wanted.value() ? column.in(values) : column.notIn(values), wanted);
  }

  private static Predicate range(String operator, Column column, Object value, boolean holds) {
    if (!operator.equals("STARTS_WITH")) {
      Comparison comparison = Comparison.of(operator);
      return column.compare(holds ? comparison : comparison.negated(), value);
    }
    if (!(value instanceof UTF8String prefix)) {
      return ALL;
    }
    // Iceberg measures a prefix in UTF-16 units, but truncates partition values by code points.
    Optional<UTF8String> end = firstAfter(prefix);
    return holds
        ? and(
            column.compare(Comparison.AT_LEAST, prefix),
            end.map(after -> column.compare(Comparison.LESS, after)).orElse(ALL))
        : or(
            column.compare(Comparison.LESS, prefix),
            end.map(after -> column.compare(Comparison.AT_LEAST, after)).orElse(NONE));
  }

  /** The least string above all that start with the prefix. */
  private static Optional<UTF8String> firstAfter(UTF8String prefix) {
    int[] points = prefix.toString().codePoints().toArray();
    for (int last = points.length - 1; last >= 0; last--) {
      if (points[last] < Character.MAX_CODE_POINT) {
        points[last] =
            points[last] + 1 == Character.MIN_SURROGATE
                ? Character.MAX_SURROGATE + 1
                : points[last] + 1;
        return Optional.of(UTF8String.fromString(new String(points, 0, last + 1)));
      }
    }
    return Optional.empty();
  }

  private Predicate withNulls(Column column, Predicate others, Wanted wanted) {
    return wanted.orNull() ? or(nulls(column), others) : others;
  }

  /** Some writers do not count a field as NULL when the struct around it is. */
  private Predicate nulls(Column column) {
    return column.isNested() && !partitionsOnly ? ALL : column.isNull();
  }
}
