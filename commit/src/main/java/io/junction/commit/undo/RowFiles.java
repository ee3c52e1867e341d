package io.junction.commit.undo;

import static java.util.Objects.requireNonNull;

import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.RowSet;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.TypeUtil;

/**
 * Writes some rows of a data file to a new one in the same partition, under the present columns.
 */
final class RowFiles {
  /** A writer holds a row group in memory. */
  private static final Map<String, String> SMALL_GROUPS =
      Map.of(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(16 << 20));

  private final Table table;
  private final Consumer<String> created;
  private final RowReader reader;

  RowFiles(Table table, Consumer<String> created) {
    this.table = table;
    this.created = created;
    reader = new RowReader(table, ReadBudget.full());
  }

  /**
   * In format version 3 the rows keep their ids.
   *
   * @param changed whether they count as last updated by the commit that adds the file
   */
  DataFile write(RowSet.Part rows, boolean changed) throws IOException {
    Schema columns = table.schema();
    if (TableUtil.supportsRowLineage(table)) {
      columns =
          changed
              ? TypeUtil.join(columns, new Schema(MetadataColumns.ROW_ID))
              : MetadataColumns.schemaWithRowLineage(columns);
    }
    DataFile from = rows.task().file();
    PartitionSpec spec = requireNonNull(table.specs().get(from.specId()));
    String location =
        table
            .locationProvider()
            .newDataLocation(FileFormat.PARQUET.addExtension(UUID.randomUUID().toString()));
    created.accept(location);
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .dataSchema(columns)
            .dataFileFormat(FileFormat.PARQUET)
            .writerProperties(SMALL_GROUPS)
            .build()
            .newDataWriter(
                EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(location)),
                spec,
                partitionOf(from, spec));
    try (writer) {
      reader.read(rows, columns, (row, position) -> writer.write(row));
    }
    return writer.toDataFile();
  }

  /** The file's partition, in the types that the table has now. */
  static StructLike partitionOf(DataFile file, PartitionSpec spec) {
    PartitionData values = new PartitionData(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      values.set(
          i, RowReader.widened(file.partition().get(i, Object.class), spec.javaClasses()[i]));
    }
    return values;
  }
}
