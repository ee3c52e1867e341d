package io.junction.commit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.commit.storage.FileSync;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files that a commit brings into its table. */
public final class CommitFiles {
  private static final Logger LOG = LoggerFactory.getLogger(CommitFiles.class);

  private final Storage storage;

  /** The manifest lists whose files were synced lately. */
  private final Cache<String, Boolean> synced =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(10)).build();

  public CommitFiles(Storage storage) {
    this.storage = storage;
  }

  /** An intent outlasts a power cut and can land after it, so its files must be on disk first. */
  void sync(Commit commit) {
    try {
      List<String> files = new ArrayList<>();
      List<Snapshot> unsynced =
          commit.snapshots().stream()
              .filter(snapshot -> FileSync.isNeededFor(snapshot.manifestListLocation()))
              .filter(snapshot -> synced.getIfPresent(snapshot.manifestListLocation()) == null)
              .toList();
      unsynced.forEach(snapshot -> collect(snapshot, files));
      commit
          .updatesOf(MetadataUpdate.SetStatistics.class)
          .forEach(set -> files.add(set.statisticsFile().path()));
      commit
          .updatesOf(MetadataUpdate.SetPartitionStatistics.class)
          .forEach(set -> files.add(set.partitionStatisticsFile().path()));
      storage.disk().sync(files);
      unsynced.forEach(snapshot -> synced.put(snapshot.manifestListLocation(), true));
    } catch (IOException | UncheckedIOException | NotFoundException e) {
      LOG.warn("A commit's files could not be synced: {}", e.toString());
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "The worker could not sync the commit's files to disk. Its log has the cause.",
          e);
    }
  }

  private void collect(Snapshot snapshot, List<String> files) {
    files.add(snapshot.manifestListLocation());
    long number = snapshot.sequenceNumber();
    for (ManifestFile manifest : snapshot.allManifests(storage.io())) {
      if (manifest.sequenceNumber() == number) {
        files.add(manifest.path());
        if (manifest.hasAddedFiles()) {
          Manifests.eachFile(
              manifest,
              storage.io(),
              file -> {
                if (Objects.equals(file.fileSequenceNumber(), number)) {
                  files.add(file.location());
                }
              });
        }
      }
    }
  }
}
