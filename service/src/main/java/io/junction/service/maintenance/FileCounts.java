package io.junction.service.maintenance;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.commit.compact.Planner;
import io.junction.commit.storage.Storage;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Counts the files of a table's current snapshot. A manifest never changes, so it is read once. */
@Singleton
final class FileCounts {
  record Counts(long dataFiles, long smallFiles, long deleteFiles, long dataBytes) {
    static final Counts NONE = new Counts(0, 0, 0, 0);

    Counts plus(Counts more) {
      return new Counts(
          dataFiles + more.dataFiles,
          smallFiles + more.smallFiles,
          deleteFiles + more.deleteFiles,
          dataBytes + more.dataBytes);
    }
  }

  private record Key(String manifest, long smallBytes) {}

  private final FileIO io;
  private final Cache<Key, Counts> known =
      Caffeine.newBuilder().maximumSize(50_000).expireAfterAccess(Duration.ofHours(1)).build();

  @Inject
  FileCounts(Storage storage) {
    io = storage.io();
  }

  Counts of(TableMetadata table) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return Counts.NONE;
    }
    long smallBytes = Planner.smallBelow(table);
    return head.allManifests(io).stream()
        .map(manifest -> of(table, manifest, smallBytes))
        .reduce(Counts.NONE, Counts::plus);
  }

  private Counts of(TableMetadata table, ManifestFile manifest, long smallBytes) {
    if (manifest.content() == ManifestContent.DELETES) {
      return new Counts(0, 0, (long) manifest.addedFilesCount() + manifest.existingFilesCount(), 0);
    }
    return known.get(
        new Key(manifest.path(), smallBytes), key -> read(table, manifest, smallBytes));
  }

  private Counts read(TableMetadata table, ManifestFile manifest, long smallBytes) {
    Counts counts = Counts.NONE;
    try (ManifestReader<DataFile> files = ManifestFiles.read(manifest, io, table.specsById())) {
      for (DataFile file : files.select(List.of("file_size_in_bytes"))) {
        long bytes = file.fileSizeInBytes();
        counts = counts.plus(new Counts(1, bytes < smallBytes ? 1 : 0, 0, bytes));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return counts;
  }
}
