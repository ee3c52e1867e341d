package io.junction.spark.filter;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.common.DynMethods;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.types.StructType;

/** A scan of Iceberg's whose runtime filters, such as a join's keys, are widened like any other. */
public final class SafeScan implements SupportsRuntimeV2Filtering, SupportsReportStatistics {
  private static final DynMethods.UnboundMethod TASKS =
      DynMethods.builder("tasks")
          .hiddenImpl("org.apache.iceberg.spark.source.SparkPartitioningAwareScan")
          .build();

  private final SupportsRuntimeV2Filtering iceberg;
  private final Widening widening;

  SafeScan(SupportsRuntimeV2Filtering iceberg, Widening widening) {
    this.iceberg = iceberg;
    this.widening = widening;
  }

  /** The files that are left after all filters. A copy-on-write statement replaces these. */
  public List<FileScanTask> files() {
    return TASKS.invoke(iceberg);
  }

  @Override
  public void filter(Predicate[] conditions) {
    // A copy-on-write scan is filtered by the paths of files, which need no widening.
    boolean byPath =
        Arrays.stream(filterAttributes())
            .anyMatch(name -> name.describe().equals(MetadataColumns.FILE_PATH.name()));
    iceberg.filter(byPath ? conditions : widening.each(conditions));
  }

  @Override
  public NamedReference[] filterAttributes() {
    return iceberg.filterAttributes();
  }

  @Override
  public StructType readSchema() {
    return iceberg.readSchema();
  }

  @Override
  public String description() {
    return iceberg.description();
  }

  @Override
  public Batch toBatch() {
    return iceberg.toBatch();
  }

  @Override
  public Statistics estimateStatistics() {
    return ((SupportsReportStatistics) iceberg).estimateStatistics();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return iceberg.supportedCustomMetrics();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return iceberg.reportDriverMetrics();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SafeScan that && iceberg.equals(that.iceberg);
  }

  @Override
  public int hashCode() {
    return iceberg.hashCode();
  }
}
