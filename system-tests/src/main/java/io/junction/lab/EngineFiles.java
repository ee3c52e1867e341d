package io.junction.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** Writes data files as an engine without Spark does. */
public final class EngineFiles {
  private EngineFiles() {}

  /**
   * One table's part of a commit to several. It appends the file, with these keys in its summary.
   */
  public static TableCommit appending(
      TableIdentifier name, Table table, DataFile file, Map<String, String> summary) {
    BaseTransaction change = (BaseTransaction) table.newTransaction();
    AppendFiles append = change.newAppend().appendFile(file);
    summary.forEach(append::set);
    append.commit();
    return TableCommit.create(name, change.startMetadata(), change.currentMetadata());
  }

  /** A file of one row for an unpartitioned table, with bounds for its first column. */
  public static DataFile ofRow(Table table, Object... values) {
    GenericRecord row = GenericRecord.create(table.schema());
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".avro");
    OutputFile file = table.io().newOutputFile(location);
    try (FileAppender<GenericRecord> rows =
        InternalData.write(FileFormat.AVRO, file).schema(table.schema()).build()) {
      rows.add(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Types.NestedField first = table.schema().columns().get(0);
    Map<Integer, ByteBuffer> bounds =
        Map.of(first.fieldId(), Conversions.toByteBuffer(first.type(), values[0]));
    return DataFiles.builder(table.spec())
        .withInputFile(file.toInputFile())
        .withMetrics(new Metrics(1L, null, null, null, null, bounds, bounds))
        .build();
  }
}
