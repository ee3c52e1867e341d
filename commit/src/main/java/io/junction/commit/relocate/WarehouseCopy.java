package io.junction.commit.relocate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableMetadataParser.Codec;

/**
 * Rewrites the paths in a copy of a warehouse, in place. It goes by the files and not by the
 * tables, as Iceberg's RewriteTablePathUtil does, because trimmed snapshots, staged changes and
 * unresolved commits reach files that no table does. It opens no file outside the copy.
 */
public final class WarehouseCopy {
  private WarehouseCopy() {}

  /** The copy must hold none of Hadoop's checksum files. */
  public static void relocate(Path copy, Relocation relocation) throws IOException {
    List<Path> files;
    try (Stream<Path> tree = Files.walk(copy)) {
      files = tree.filter(Files::isRegularFile).toList();
    }
    ManifestFiles manifests = new ManifestFiles(copy, relocation);
    manifests.relocate(files.stream().filter(file -> file.toString().endsWith(".avro")).toList());
    for (Path file : files) {
      if (file.toString().matches("(?s).*\\.metadata\\.json(\\.gz)?")) {
        relocateMetadata(file, relocation);
      }
    }
  }

  private static void relocateMetadata(Path file, Relocation relocation) throws IOException {
    boolean zipped = Codec.fromFileName(file.getFileName().toString()) == Codec.GZIP;
    String json;
    try (InputStream in = Files.newInputStream(file)) {
      json = new String((zipped ? new GZIPInputStream(in) : in).readAllBytes(), UTF_8);
    } catch (EOFException stillBeingWritten) {
      return;
    }
    try (OutputStream plain = Files.newOutputStream(file);
        OutputStream out = zipped ? new GZIPOutputStream(plain) : plain) {
      out.write(relocation.apply(json).getBytes(UTF_8));
    }
  }
}
