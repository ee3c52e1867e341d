package io.junction.spark.filter;

import static io.junction.spark.filter.Predicates.or;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.UserDefinedScalarFunc;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.IntegerType;

/**
 * {@code truncate} rounds down, so it overflows for a type's least values and puts them into a
 * partition above all others. They stay there when the column is widened from INT to BIGINT.
 */
final class IntegerColumn extends Column {
  private static final String TRUNCATE = "truncate[";

  /** Above this width, truncating an INT overflows for values of any size. */
  private static final int MAX_WIDTH = 1 << 30;

  /** Truncating the values from {@code first} up to, but not including, {@code end} overflows. */
  private record Overflow(int width, long first, long end, long partition) {}

  private final List<Overflow> overflows = new ArrayList<>();
  private final boolean tooWide;

  IntegerColumn(NamedReference reference, Types.NestedField field, Table table) {
    super(reference, field);
    List<Integer> widths =
        transforms(table, field).stream()
            .filter(name -> name.startsWith(TRUNCATE))
            .map(name -> Integer.parseInt(name, TRUNCATE.length(), name.length() - 1, 10))
            .toList();
    boolean everInt =
        !widths.isEmpty()
            && table.schemas().values().stream()
                .anyMatch(s -> s.findType(field.fieldId()) instanceof Types.IntegerType);
    tooWide = everInt && widths.stream().anyMatch(width -> width > MAX_WIDTH);
    for (int width : widths) {
      if (everInt) {
        addOverflow(width, Integer.MIN_VALUE, Integer.MAX_VALUE);
      }
      if (!(type instanceof IntegerType)) {
        addOverflow(width, Long.MIN_VALUE, Long.MAX_VALUE);
      }
    }
  }

  private void addOverflow(int width, long min, long max) {
    int excess = Math.floorMod(min, width);
    if (excess != 0) {
      overflows.add(new Overflow(width, min, min + width - excess, max - excess + 1));
    }
  }

  @Override
  Predicate in(List<Object> values) {
    Predicate filter = tooWide ? notNull() : super.in(values);
    for (Overflow overflow : overflows) {
      if (values.stream()
          .mapToLong(value -> ((Number) value).longValue())
          .anyMatch(value -> value >= overflow.first() && value < overflow.end())) {
        filter = or(filter, inPartition(overflow));
      }
    }
    return filter;
  }

  @Override
  Predicate compare(Comparison comparison, Object value) {
    long bound = ((Number) value).longValue();
    if (tooWide
        || (comparison.isLowerBound() && overflows.stream().anyMatch(o -> bound < o.end()))) {
      return notNull();
    }
    Predicate range = super.compare(comparison, value);
    return comparison.isLowerBound()
        ? range
        : overflows.stream().map(this::inPartition).reduce(range, Predicates::or);
  }

  /** Keeps the values for which truncating to this width overflows, or did as an INT. */
  Predicate overflowing(int width) {
    if (width > MAX_WIDTH) {
      return notNull();
    }
    return compare(Comparison.LESS, boxed((long) Integer.MIN_VALUE + width));
  }

  private Object boxed(long number) {
    if (type instanceof IntegerType) {
      return (int) number;
    }
    return number;
  }

  private Predicate inPartition(Overflow overflow) {
    Expression truncated =
        new UserDefinedScalarFunc(
            "truncate",
            "iceberg.truncate",
            new Expression[] {Expressions.literal(overflow.width()), term});
    return Predicates.of("=", truncated, type, List.of(boxed(overflow.partition())));
  }
}
