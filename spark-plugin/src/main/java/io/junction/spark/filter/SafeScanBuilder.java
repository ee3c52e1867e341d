package io.junction.spark.filter;

import java.util.Arrays;
import java.util.Set;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/**
 * Gives Iceberg only widened filters, and leaves every condition for Spark to check on each row.
 */
public class SafeScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownRequiredColumns,
        SupportsPushDownLimit,
        SupportsPushDownAggregates {
  /** The bounds of other types leave out NaN, or are shortened. */
  private static final Set<DataType> EXACT_BOUNDS =
      Set.of(
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  private final ScanBuilder iceberg;
  private final Widening widening;

  public SafeScanBuilder(ScanBuilder iceberg, Widening widening) {
    this.iceberg = iceberg;
    this.widening = widening;
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] conditions) {
    ((SupportsPushDownV2Filters) iceberg).pushPredicates(widening.each(conditions));
    return conditions;
  }

  @Override
  public Predicate[] pushedPredicates() {
    return ((SupportsPushDownV2Filters) iceberg).pushedPredicates();
  }

  @Override
  public void pruneColumns(StructType required) {
    ((SupportsPushDownRequiredColumns) iceberg).pruneColumns(required);
  }

  @Override
  public boolean pushLimit(int limit) {
    return iceberg instanceof SupportsPushDownLimit limits && limits.pushLimit(limit);
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    return iceberg instanceof SupportsPushDownAggregates aggregates
        && Arrays.stream(aggregation.aggregateExpressions()).allMatch(this::statisticsAnswer)
        && aggregates.pushAggregation(aggregation);
  }

  private boolean statisticsAnswer(AggregateFunc function) {
    if (!(function instanceof Count || function instanceof Min || function instanceof Max)) {
      return function instanceof CountStar;
    }
    Column column = widening.column(function.children()[0]).orElse(null);
    if (column == null || column.isNested()) {
      return false;
    }
    return function instanceof Count
        || column.type instanceof DecimalType
        || EXACT_BOUNDS.contains(column.type);
  }

  @Override
  public Scan build() {
    Scan scan = iceberg.build();
    return scan instanceof SupportsRuntimeV2Filtering filtering
        ? new SafeScan(filtering, widening)
        : scan;
  }
}
