package io.junction.commit.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.io.FileIO;

/** Reads which files a manifest names. */
public final class Manifests {
  private Manifests() {}

  /** A snapshot keeps the list that it has read, and a long history's would fill the heap. */
  public static List<ManifestFile> of(Snapshot snapshot, FileIO io) {
    return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(io);
  }

  /** Its live data or delete files, with their locations and sequence numbers only. */
  public static void eachFile(ManifestFile manifest, FileIO io, Consumer<ContentFile<?>> action) {
    // No partition value is read, so any spec will do.
    Map<Integer, PartitionSpec> specs =
        Map.of(manifest.partitionSpecId(), PartitionSpec.unpartitioned());
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, specs)
            : ManifestFiles.readDeleteManifest(manifest, io, specs)) {
      files.select(List.of("file_path")).forEach(action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
