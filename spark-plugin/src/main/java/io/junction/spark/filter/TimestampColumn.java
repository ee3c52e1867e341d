package io.junction.spark.filter;

import static io.junction.spark.filter.Predicates.and;
import static io.junction.spark.filter.Predicates.or;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * Iceberg puts two kinds of timestamp into the wrong partition. Before 1970, the last microsecond
 * of a partition's first second goes into the partition before. And {@code hours} overflows about
 * 245,000 years either side of 1970.
 */
final class TimestampColumn extends Column {
  private static final long SECOND = 1_000_000;
  private static final long HOUR = 3600 * SECOND;
  private static final long OVERFLOW = (1L << 31) * HOUR;

  private final boolean byTime;
  private final boolean byHour;

  TimestampColumn(NamedReference reference, Types.NestedField field, Table table) {
    super(reference, field);
    List<String> transforms = transforms(table, field);
    byTime = Stream.of("year", "month", "day", "hour").anyMatch(transforms::contains);
    byHour = transforms.contains("hour");
  }

  @Override
  Predicate compare(Comparison comparison, Object value) {
    long bound = (Long) value;
    if (byHour && (bound <= -OVERFLOW + HOUR || bound >= OVERFLOW - HOUR)) {
      return notNull();
    }
    Predicate filter = super.compare(comparison, value);
    if (byTime && comparison.isLowerBound() && bound < 0) {
      long first = comparison == Comparison.GREATER ? bound + 1 : bound;
      long intoHour = Math.floorMod(first, HOUR);
      if (first < 0 && intoHour < SECOND) {
        filter = or(filter, in(List.of(first - intoHour + SECOND - 1)));
      }
    }
    return byHour ? or(filter, comparison.isLowerBound() ? farFuture() : farPast()) : filter;
  }

  Predicate overflowingHours() {
    return or(farPast(), farFuture());
  }

  private Predicate farPast() {
    return between(Long.MIN_VALUE, -OVERFLOW + SECOND - 1);
  }

  private Predicate farFuture() {
    return between(OVERFLOW, Long.MAX_VALUE);
  }

  /** Between these ends the overflowed hours rise again, so Iceberg finds their partitions. */
  private Predicate between(long first, long last) {
    return and(super.compare(Comparison.AT_LEAST, first), super.compare(Comparison.AT_MOST, last));
  }
}
