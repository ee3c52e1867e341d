package io.junction.service.download;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.service.result.ColumnType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Parquet, with one row group in memory. That is all on the heap, so nothing has to free it. */
final class ParquetEncoder implements Encoder {
  static final long ROW_GROUP_BYTES = 4 << 20;

  private final ParquetWriter<List<JsonNode>> writer;

  ParquetEncoder(List<QueryResult.Column> columns, OutputStream out) throws IOException {
    if (columns.isEmpty()) {
      throw JunctionException.invalid(
          "The result has no columns, and a Parquet file needs one. Select a column.");
    }
    List<ParquetField> fields =
        ParquetField.of(
            columns.stream().map(QueryResult.Column::name).toList(),
            columns.stream().map(column -> ColumnType.parse(column.type())).toList());
    writer =
        new Builder(new Destination(out), fields)
            .withConf(new Configuration(false))
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .withRowGroupSize(ROW_GROUP_BYTES)
            // Any row may be many MiB long.
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(1)
            // The writer would keep the lowest and highest values of all row groups until the end.
            .withStatisticsEnabled(false)
            .build();
  }

  @Override
  public void row(List<JsonNode> values) throws IOException {
    writer.write(values);
  }

  @Override
  public void finish() throws IOException {
    writer.close();
  }

  private static final class Builder extends ParquetWriter.Builder<List<JsonNode>, Builder> {
    private final List<ParquetField> fields;

    Builder(OutputFile file, List<ParquetField> fields) {
      super(file);
      this.fields = fields;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    protected WriteSupport<List<JsonNode>> getWriteSupport(Configuration configuration) {
      return new RowWriter(fields);
    }
  }

  private static final class RowWriter extends WriteSupport<List<JsonNode>> {
    private final List<ParquetField> fields;
    private @Nullable RecordConsumer rowGroup;

    RowWriter(List<ParquetField> fields) {
      this.fields = fields;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    public WriteContext init(Configuration configuration) {
      return new WriteContext(new MessageType("result", ParquetField.types(fields)), Map.of());
    }

    @Override
    public void prepareForWrite(RecordConsumer next) {
      rowGroup = next;
    }

    @Override
    public void write(List<JsonNode> values) {
      RecordConsumer out = requireNonNull(rowGroup);
      out.startMessage();
      ParquetField.write(out, fields, values);
      out.endMessage();
    }
  }

  /** A stream as the file that Parquet wants. Closing it leaves the stream open. */
  private static final class Destination extends PositionOutputStream implements OutputFile {
    private final OutputStream out;
    private long position;

    Destination(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public PositionOutputStream create(long blockSize) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
