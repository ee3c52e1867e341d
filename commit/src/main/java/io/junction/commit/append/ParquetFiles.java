package io.junction.commit.append;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.commit.files.NewFiles;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Writes rows that come partition by partition, one file at a time. */
final class ParquetFiles {
  /** A file's description stays in the heap until its commit. */
  private static final long MAX_DESCRIPTION_BYTES = 40 << 20;

  private static final long BYTES_PER_FILE = 2048;
  private static final long BYTES_PER_COLUMN = 384;
  private static final int ROWS_PER_SIZE_CHECK = 16;

  /**
   * The bloom filters and the description of each row group stay there until its file is closed.
   */
  private static final long MAX_FOOTER_BYTES = 24 << 20;

  private static final long BYTES_PER_CHUNK = 2048;

  private final TableMetadata table;
  private final NewFiles files;
  private final Map<String, String> settings;
  private final MetricsConfig metrics;
  private final PartitionData partition;
  private final GenericRecord encoded;
  private final long targetBytes;
  private final long maxFiles;
  private final long maxGrowth;
  private final List<DataFile> finished = new ArrayList<>();
  private @Nullable DataWriter<Record> writer;
  private long rows;
  private long length;

  /** What went into the file's row groups, before they were compressed. */
  private long growth;

  ParquetFiles(TableMetadata table, NewFiles files) {
    int columns = TypeUtil.getProjectedIds(table.schema()).size();
    this.table = table;
    this.files = files;
    this.settings = ParquetSettings.of(table, columns);
    this.metrics = MetricsConfig.from(table.properties(), table.schema(), table.sortOrder());
    this.partition = new PartitionData(table.spec().partitionType());
    this.encoded = GenericRecord.create(table.schema());
    this.targetBytes =
        table.propertyAsLong(
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    this.maxFiles = MAX_DESCRIPTION_BYTES / (BYTES_PER_FILE + BYTES_PER_COLUMN * columns);
    long rowGroups =
        MAX_FOOTER_BYTES / (ParquetSettings.bloomFilterBytes(settings) + BYTES_PER_CHUNK * columns);
    this.maxGrowth =
        rowGroups
            * PropertyUtil.propertyAsInt(settings, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, 0);
  }

  /** The rows that follow are of the partition with these values. */
  void begin(List<@Nullable Object> values) throws IOException {
    closeFile();
    for (int i = 0; i < values.size(); i++) {
      partition.set(i, values.get(i));
    }
  }

  void write(Record row) throws IOException {
    if (writer == null) {
      writer = open();
    }
    writer.write(withTextsEncoded(row));
    if (++rows % ROWS_PER_SIZE_CHECK == 0) {
      long before = length;
      length = writer.length();
      growth += Math.max(0, length - before);
      if (length >= targetBytes || growth >= maxGrowth) {
        closeFile();
      }
    }
  }

  /** Parquet's dictionaries are quicker with bytes than with the buffer that a string becomes. */
  private Record withTextsEncoded(Record row) {
    for (int i = 0; i < encoded.size(); i++) {
      Object value = row.get(i);
      encoded.set(i, value instanceof String text ? new Utf8(text.getBytes(UTF_8)) : value);
    }
    return encoded;
  }

  List<DataFile> finish() throws IOException {
    closeFile();
    return List.copyOf(finished);
  }

  private DataWriter<Record> open() throws IOException {
    if (finished.size() >= maxFiles) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The rows need more than %s data files, which is the limit of one write to this table. Send fewer partitions at a time, or raise write.target-file-size-bytes."
              .formatted(maxFiles));
    }
    return Parquet.writeData(files.create("rows", FileFormat.PARQUET, table.spec(), partition))
        .schema(table.schema())
        .setAll(settings)
        .metricsConfig(metrics)
        .createWriterFunc(GenericParquetWriter::create)
        .withSpec(table.spec())
        .withPartition(partition.copy())
        .withSortOrder(table.sortOrder())
        // The name is new, and S3 would be asked whether it is taken.
        .overwrite()
        .build();
  }

  void closeFile() throws IOException {
    DataWriter<Record> open = writer;
    writer = null;
    rows = 0;
    length = 0;
    growth = 0;
    if (open != null) {
      open.close();
      finished.add(open.toDataFile());
    }
  }
}
