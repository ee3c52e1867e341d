package io.junction.commit.undo;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.ContentFileUtil;

/** Writes a data file's deleted positions anew, in the form that the table's version takes. */
final class PositionDeletes {
  private final Table table;
  private final Consumer<String> created;

  PositionDeletes(Table table, Consumer<String> created) {
    this.table = table;
    this.created = created;
  }

  /** Deletes, from a data file or its copy, the rows that these delete files took from it. */
  List<DeleteFile> rewrite(List<DeleteFile> deletes, DataFile from, DataFile to)
      throws IOException {
    if (deletes.isEmpty()) {
      return List.of();
    }
    PositionDeleteIndex positions = read(table, deletes, from);
    if (positions.isEmpty()) {
      return List.of();
    }
    PartitionSpec spec = requireNonNull(table.specs().get(to.specId()));
    return TableUtil.formatVersion(table) >= 3
        ? vector(positions, spec, to)
        : file(positions, spec, to);
  }

  /** Whether a delete file that the plan applies to a data file may really delete rows of it. */
  static boolean hit(Table table, DeleteFile delete, DataFile file) {
    return delete.content() != FileContent.POSITION_DELETES
        || ContentFileUtil.isFileScoped(delete)
        || !read(table, List.of(delete), file).isEmpty();
  }

  private static PositionDeleteIndex read(Table table, List<DeleteFile> deletes, DataFile of) {
    return new BaseDeleteLoader(delete -> table.io().newInputFile(delete))
        .loadPositionDeletes(deletes, of.location());
  }

  private List<DeleteFile> vector(PositionDeleteIndex positions, PartitionSpec spec, DataFile of)
      throws IOException {
    BaseDVFileWriter writer = new BaseDVFileWriter(() -> newFile(FileFormat.PUFFIN), path -> null);
    try (writer) {
      positions.forEach(position -> writer.delete(of.location(), position, spec, of.partition()));
    }
    return writer.result().deleteFiles();
  }

  private List<DeleteFile> file(PositionDeleteIndex positions, PartitionSpec spec, DataFile of)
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
      positions.forEach(position -> writer.write(row.set(of.location(), position)));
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
