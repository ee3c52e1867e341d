package io.junction.commit.relocate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;

/**
 * Rewrites manifests and manifest lists as plain Avro, which keeps whatever a format version puts
 * in them. Readers trust the recorded size of a file, so each is rewritten before the one that
 * names it.
 */
final class ManifestFiles {
  private final Path copy;
  private final Relocation relocation;
  private final Set<Path> deleteFiles = new HashSet<>();

  ManifestFiles(Path copy, Relocation relocation) {
    this.copy = copy;
    this.relocation = relocation;
  }

  /** Takes any Avro files, and leaves those alone that hold a table's rows. */
  void relocate(List<Path> files) throws IOException {
    for (Path file : files) {
      rewrite(file, "manifest_entry", this::relocateEntry);
    }
    for (Path file : files) {
      rewrite(file, "manifest_file", this::relocateManifest);
    }
  }

  private void relocateManifest(GenericRecord manifest) throws IOException {
    Optional<Path> file = move(manifest, "manifest_path");
    if (file.isPresent()) {
      manifest.put("manifest_length", Files.size(file.get()));
    }
  }

  private void relocateEntry(GenericRecord entry) throws IOException {
    GenericRecord content = (GenericRecord) entry.get("data_file");
    Optional<Path> file = move(content, "file_path");
    if (!content.hasField("content")
        || !content.get("content").equals(FileContent.POSITION_DELETES.id())) {
      return;
    }
    move(content, "referenced_data_file");
    moveBound(content, "lower_bounds");
    moveBound(content, "upper_bounds");
    if (file.isPresent()) {
      if (deleteFiles.add(file.get())) {
        FileFormat format = FileFormat.fromString(content.get("file_format").toString());
        DeleteFiles.relocate(file.get(), format, relocation);
      }
      content.put("file_size_in_bytes", Files.size(file.get()));
      if (content.hasField("split_offsets")) {
        content.put("split_offsets", null);
      }
    }
  }

  /** Changes a path, and gives its file if the copy has that. */
  private Optional<Path> move(GenericRecord record, String field) {
    if (!record.hasField(field) || record.get(field) == null) {
      return Optional.empty();
    }
    String location = record.get(field).toString();
    record.put(field, relocation.apply(location));
    return relocation.inCopy(copy, location).filter(Files::isRegularFile);
  }

  /** Readers skip a delete file by its bounds on paths. One that was cut too short is dropped. */
  private void moveBound(GenericRecord content, String field) {
    if (!content.hasField(field) || !(content.get(field) instanceof List<?> bounds)) {
      return;
    }
    List<GenericRecord> kept = new ArrayList<>();
    for (Object item : bounds) {
      GenericRecord bound = (GenericRecord) item;
      if (bound.get("key").equals(MetadataColumns.DELETE_FILE_PATH.fieldId())) {
        String path = UTF_8.decode((ByteBuffer) bound.get("value")).toString();
        if (relocation.inCopy(copy, path).isEmpty()) {
          continue;
        }
        bound.put("value", ByteBuffer.wrap(relocation.apply(path).getBytes(UTF_8)));
      }
      kept.add(bound);
    }
    content.put(field, kept);
  }

  private static void rewrite(Path file, String kind, IOConsumer<GenericRecord> change)
      throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    try (InputStream bytes = Files.newInputStream(file)) {
      Optional<DataFileStream<GenericRecord>> opened =
          open(bytes).filter(in -> in.getSchema().getName().equals(kind));
      if (opened.isEmpty()) {
        return;
      }
      DataFileStream<GenericRecord> in = opened.get();
      try (var out = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
        in.getMetaKeys().stream()
            .filter(key -> !DataFileWriter.isReservedMeta(key))
            .forEach(key -> out.setMeta(key, in.getMeta(key)));
        out.setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL));
        out.create(in.getSchema(), draft.toFile());
        while (hasNext(in)) {
          GenericRecord record = in.next();
          change.accept(record);
          out.append(record);
        }
      }
    } catch (Unfinished e) {
      // It was still being written, so nothing names it. A shorter one would hide rows.
      Files.deleteIfExists(draft);
      return;
    }
    Files.delete(file);
    Files.move(draft, file);
  }

  private static Optional<DataFileStream<GenericRecord>> open(InputStream bytes) {
    try {
      return Optional.of(new DataFileStream<>(bytes, new GenericDatumReader<>()));
    } catch (IOException noHeader) {
      return Optional.empty();
    }
  }

  private static boolean hasNext(DataFileStream<GenericRecord> in) throws Unfinished {
    try {
      return in.hasNext();
    } catch (AvroRuntimeException e) {
      throw new Unfinished();
    }
  }

  private static final class Unfinished extends EOFException {
    private static final long serialVersionUID = 1L;
  }
}
