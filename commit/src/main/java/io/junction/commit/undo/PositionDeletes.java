package io.junction.commit.undo;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.OutputFile;

/** Writes a data file's deleted positions anew, in the form that the table's version takes. */
final class PositionDeletes {
  private final Table table;
  private final Consumer<String> created;

  PositionDeletes(Table table, Consumer<String> created) {
    this.table = table;
    this.created = created;
  }

  /** Deletes all rows of a data file but these. */
  List<DeleteFile> allBut(BitSet live, DataFile to) throws IOException {
    BitSet positions = (BitSet) live.clone();
    positions.flip(0, Math.toIntExact(to.recordCount()));
    if (positions.isEmpty()) {
      return List.of();
    }
    PartitionSpec spec = requireNonNull(table.specs().get(to.specId()));
    return TableUtil.formatVersion(table) >= 3
        ? vector(positions, spec, to)
        : file(positions, spec, to);
  }

  private List<DeleteFile> vector(BitSet positions, PartitionSpec spec, DataFile of)
      throws IOException {
    BaseDVFileWriter writer = new BaseDVFileWriter(() -> newFile(FileFormat.PUFFIN), path -> null);
    try (writer) {
      positions.stream()
          .forEach(position -> writer.delete(of.location(), position, spec, of.partition()));
    }
    return writer.result().deleteFiles();
  }

  private List<DeleteFile> file(BitSet positions, PartitionSpec spec, DataFile of)
      throws IOException {
    PositionDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(FileFormat.PARQUET)
            .build()
            .newPositionDeleteWriter(
                EncryptedFiles.plainAsEncryptedOutput(newFile(FileFormat.PARQUET)),
                spec,
                of.partition());
    try (writer) {
      PositionDelete<Record> row = PositionDelete.create();
      positions.stream().forEach(position -> writer.write(row.set(of.location(), position)));
    }
    return writer.result().deleteFiles();
  }

  private OutputFile newFile(FileFormat format) {
    String name = format.addExtension(UUID.randomUUID() + "-deletes");
    String location = table.locationProvider().newDataLocation(name);
    created.accept(location);
    return table.io().newOutputFile(location);
  }
}
