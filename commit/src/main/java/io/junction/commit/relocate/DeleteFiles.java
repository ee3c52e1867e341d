package io.junction.commit.relocate;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Rewrites the paths of the data files that position deletes and deletion vectors are for. */
final class DeleteFiles {
  /** A Puffin file ends in the size of its footer's JSON, flags and a magic number. */
  private static final int PUFFIN_TAIL = 12;

  private DeleteFiles() {}

  static void relocate(Path file, FileFormat format, Relocation relocation) throws IOException {
    if (format == FileFormat.PUFFIN) {
      relocateVectors(file, relocation);
    } else {
      relocatePositions(file, format, relocation);
    }
  }

  private static void relocatePositions(Path file, FileFormat format, Relocation relocation)
      throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    InputFile in = org.apache.iceberg.Files.localInput(file.toFile());
    OutputFile out = org.apache.iceberg.Files.localOutput(draft.toFile());
    try (CloseableIterable<Record> rows =
            FormatModelRegistry.readBuilder(format, Record.class, in)
                .project(DeleteSchemaUtil.pathPosSchema())
                .build();
        PositionDeleteWriter<Record> writer =
            FormatModelRegistry.<Record>positionDeleteWriteBuilder(
                    format, EncryptedFiles.plainAsEncryptedOutput(out))
                .spec(PartitionSpec.unpartitioned())
                .build()) {
      PositionDelete<Record> delete = PositionDelete.create();
      for (Record row : rows) {
        writer.write(delete.set(relocation.apply(row.get(0).toString()), row.get(1, Long.class)));
      }
    }
    Files.move(draft, file, StandardCopyOption.REPLACE_EXISTING);
  }

  /** Only the footer changes, because manifests hold the offsets of the vectors before it. */
  private static void relocateVectors(Path file, Relocation relocation) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int end = bytes.length - PUFFIN_TAIL;
    ByteBuffer tail = ByteBuffer.wrap(bytes, end, PUFFIN_TAIL).slice().order(LITTLE_ENDIAN);
    if (tail.getInt(Integer.BYTES) != 0) {
      // The footer is compressed. Readers go by the manifest, and do not need it.
      return;
    }
    int start = end - tail.getInt(0);
    byte[] footer = relocation.apply(new String(bytes, start, end - start, UTF_8)).getBytes(UTF_8);
    tail.putInt(0, footer.length);
    try (OutputStream out = Files.newOutputStream(file)) {
      out.write(bytes, 0, start);
      out.write(footer);
      out.write(bytes, end, PUFFIN_TAIL);
    }
  }
}
