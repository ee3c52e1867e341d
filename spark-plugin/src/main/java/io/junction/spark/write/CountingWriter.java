package io.junction.spark.write;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/** Counts the rows that one task hands to Iceberg's writer, and checks those that are new. */
final class CountingWriter implements DeltaWriter<InternalRow> {
  record Result(WriterCommitMessage files, WriteCounts counts) implements WriterCommitMessage {}

  private final DataWriter<InternalRow> iceberg;
  private final ValueCheck values;
  private final int marker;
  private long inserted;
  private long updated;
  private long copied;
  private long removed;

  private CountingWriter(DataWriter<InternalRow> iceberg, ValueCheck values, int marker) {
    this.iceberg = iceberg;
    this.values = values;
    this.marker = marker;
  }

  static DeltaWriterFactory factory(DataWriterFactory iceberg, LogicalWriteInfo info, boolean orc) {
    StructType schema = info.schema();
    int marker =
        info.metadataSchema()
            .map(metadata -> List.of(metadata.fieldNames()).indexOf(RowOperation.MARKER.name()))
            .orElse(-1);
    return (partition, task) ->
        new CountingWriter(
            iceberg.createWriter(partition, task), new ValueCheck(schema, orc), marker);
  }

  @Override
  public void write(InternalRow row) throws IOException {
    values.check(row);
    inserted++;
    iceberg.write(row);
  }

  /** A row of a file that copy-on-write replaces. */
  @Override
  public void write(InternalRow metadata, InternalRow row) throws IOException {
    if (metadata.isNullAt(marker)) {
      values.check(row);
      updated++;
    } else {
      copied++;
    }
    iceberg.write(metadata, row);
  }

  @Override
  public void insert(InternalRow row) throws IOException {
    write(row);
  }

  @Override
  public void delete(InternalRow metadata, InternalRow id) throws IOException {
    removed++;
    ((DeltaWriter<InternalRow>) iceberg).delete(metadata, id);
  }

  /** The second half of a merge-on-read update. */
  @Override
  public void reinsert(InternalRow metadata, InternalRow row) throws IOException {
    values.check(row);
    updated++;
    ((DeltaWriter<InternalRow>) iceberg).reinsert(metadata, row);
  }

  @Override
  public void update(InternalRow metadata, InternalRow id, InternalRow row) throws IOException {
    delete(metadata, id);
    reinsert(metadata, row);
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    return new Result(iceberg.commit(), new WriteCounts(inserted, updated, copied, removed));
  }

  @Override
  public void abort() throws IOException {
    iceberg.abort();
  }

  @Override
  public void close() throws IOException {
    iceberg.close();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return iceberg.currentMetricsValues();
  }
}
