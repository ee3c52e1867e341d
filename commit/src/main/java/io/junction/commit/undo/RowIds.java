package io.junction.commit.undo;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Lets the rows of a copied file keep their {@code _row_id}, which counts on from the file's {@code
 * first_row_id}. Iceberg's writers blank that field for every added file, and readers assign one
 * only where it is blank. So it is put back into the manifests before they are committed.
 */
final class RowIds {
  private final FileIO io;
  private final Map<String, Long> firstByCopy = new HashMap<>();

  RowIds(FileIO io) {
    this.io = io;
  }

  /** A file from before format version 3 has no id to keep. */
  void keep(String copy, @Nullable Long firstRowId) {
    if (firstRowId != null) {
      firstByCopy.put(copy, firstRowId);
    }
  }

  /** Rewrites the manifests with which an uncommitted snapshot adds the copies. */
  void writeInto(Snapshot snapshot) throws IOException {
    if (firstByCopy.isEmpty()) {
      return;
    }
    Map<String, Long> lengths = new HashMap<>();
    for (ManifestFile manifest : snapshot.dataManifests(io)) {
      if (manifest.sequenceNumber() == snapshot.sequenceNumber() && manifest.hasAddedFiles()) {
        rewrite(manifest.path(), entry -> keepId((GenericRecord) entry.get("data_file")));
        lengths.put(manifest.path(), io.newInputFile(manifest.path()).getLength());
      }
    }
    rewrite(
        snapshot.manifestListLocation(),
        manifest -> set(manifest, "manifest_length", "manifest_path", lengths));
  }

  private void keepId(GenericRecord file) {
    set(file, "first_row_id", "file_path", firstByCopy);
  }

  private static void set(GenericRecord row, String field, String key, Map<String, Long> values) {
    Long value = values.get(row.get(key).toString());
    if (value != null) {
      row.put(field, value);
    }
  }

  /** Changes the rows of an Avro file in place, and keeps its schema and header. */
  private void rewrite(String location, Consumer<GenericRecord> change) throws IOException {
    byte[] old;
    try (InputStream in = io.newInputFile(location).newStream()) {
      old = in.readAllBytes();
    }
    try (DataFileStream<GenericRecord> rows =
            new DataFileStream<>(new ByteArrayInputStream(old), new GenericDatumReader<>());
        OutputStream out = io.newOutputFile(location).createOrOverwrite();
        DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      rows.getMetaKeys().stream()
          .filter(key -> !DataFileWriter.isReservedMeta(key))
          .forEach(key -> writer.setMeta(key, rows.getMeta(key)));
      writer.setCodec(CodecFactory.fromString(rows.getMetaString("avro.codec")));
      writer.create(rows.getSchema(), out);
      for (GenericRecord row : rows) {
        change.accept(row);
        writer.append(row);
      }
    }
  }
}
