package io.junction.spark.write;

import java.util.Arrays;
import java.util.function.LongSupplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.spark.CommitMetadata;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteSummary;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * A write of Iceberg's, of any kind, that puts its counts into its snapshot. They are taken in the
 * tasks whose files are committed, so sampling and repeated tasks add nothing to them.
 */
final class CountedWrite implements DeltaWrite, RequiresDistributionAndOrdering {
  private final RequiresDistributionAndOrdering iceberg;
  private final LogicalWriteInfo info;
  private final Schema schema;
  private final boolean orc;
  private final LongSupplier replacedRows;

  /** {@code replacedRows} counts the rows of the replaced files. It is called at commit time. */
  CountedWrite(Write iceberg, Table table, LogicalWriteInfo info, LongSupplier replacedRows) {
    this.iceberg = (RequiresDistributionAndOrdering) iceberg;
    this.info = info;
    this.schema = table.schema();
    this.orc = "orc".equalsIgnoreCase(table.properties().get(TableProperties.DEFAULT_FILE_FORMAT));
    this.replacedRows = replacedRows;
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return new Batch(iceberg.toBatch());
  }

  @Override
  public Distribution requiredDistribution() {
    return UuidBucket.in(iceberg.requiredDistribution(), schema);
  }

  @Override
  public boolean distributionStrictlyRequired() {
    return iceberg.distributionStrictlyRequired();
  }

  @Override
  public long advisoryPartitionSizeInBytes() {
    return iceberg.advisoryPartitionSizeInBytes();
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return UuidBucket.in(iceberg.requiredOrdering(), schema);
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
  public String toString() {
    return iceberg.toString();
  }

  private final class Batch implements DeltaBatchWrite {
    private final BatchWrite batch;

    Batch(BatchWrite batch) {
      this.batch = batch;
    }

    @Override
    public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo physical) {
      return CountingWriter.factory(batch.createBatchWriterFactory(physical), info, orc);
    }

    @Override
    public boolean useCommitCoordinator() {
      return batch.useCommitCoordinator();
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
      withCounts(messages, () -> batch.commit(unwrapped(messages)));
    }

    @Override
    public void commit(WriterCommitMessage[] messages, WriteSummary summary) {
      withCounts(messages, () -> batch.commit(unwrapped(messages), summary));
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {
      batch.abort(unwrapped(messages));
    }

    private void withCounts(WriterCommitMessage[] messages, Runnable commit) {
      WriteCounts total =
          Arrays.stream(messages)
              .map(message -> ((CountingWriter.Result) message).counts())
              .reduce(WriteCounts.removed(replacedRows.getAsLong()), WriteCounts::plus);
      CommitMetadata.withCommitProperties(
          total.summary(),
          () -> {
            commit.run();
            return total;
          },
          RuntimeException.class);
    }

    /** A task that failed has no message. */
    private static WriterCommitMessage[] unwrapped(WriterCommitMessage[] messages) {
      return Arrays.stream(messages)
          .map(message -> message instanceof CountingWriter.Result result ? result.files() : null)
          .toArray(WriterCommitMessage[]::new);
    }
  }
}
