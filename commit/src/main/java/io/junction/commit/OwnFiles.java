package io.junction.commit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** The files that a snapshot itself has added. */
final class OwnFiles {
  private OwnFiles() {}

  static List<ManifestFile> manifests(Snapshot snapshot, FileIO io) {
    return snapshot.allManifests(io).stream()
        .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
        .toList();
  }

  static boolean isAddedBy(Snapshot snapshot, ContentFile<?> file) {
    return Objects.equals(file.fileSequenceNumber(), snapshot.sequenceNumber());
  }

  /**
   * Adds the data files of an append that has not landed to another. Its rows get their ids anew.
   */
  static void appendTo(AppendFiles again, Snapshot append, TableMetadata table, FileIO io) {
    for (ManifestFile manifest : manifests(append, io)) {
      if (manifest.content() != ManifestContent.DATA) {
        continue;
      }
      try (ManifestReader<DataFile> files = ManifestFiles.read(manifest, io, table.specsById())) {
        for (DataFile file : files) {
          if (isAddedBy(append, file)) {
            again.appendFile(
                DataFiles.builder(table.spec(file.specId()))
                    .copy(file.copy())
                    .withFirstRowId(null)
                    .build());
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
