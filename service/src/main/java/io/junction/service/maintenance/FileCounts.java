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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.StructLikeWrapper;

/** Counts the files of a table's current snapshot. A manifest never changes, so it is read once. */
@Singleton
final class FileCounts {
  /**
   * The files of a snapshot.
   *
   * @param mergeable the small files beyond one in each partition
   */
  record Counts(
      long dataFiles, long smallFiles, long deleteFiles, long dataBytes, long mergeable) {}

  /** One data manifest. Its small files' partitions are kept as hashes. */
  private record Listed(long files, long small, long bytes, Set<Integer> partitions) {}

  private record Key(String manifest, long smallBytes) {}

  private final FileIO io;
  private final Cache<Key, Listed> known =
      Caffeine.newBuilder()
          .maximumWeight(500_000)
          .<Key, Listed>weigher((key, listed) -> 10 + listed.partitions().size())
          .expireAfterAccess(Duration.ofHours(1))
          .build();

  @Inject
  FileCounts(Storage storage) {
    io = storage.io();
  }

  Counts of(TableMetadata table) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return new Counts(0, 0, 0, 0, 0);
    }
    long smallBytes = Planner.smallBelow(table);
    long deleteFiles = 0;
    List<Listed> all = new ArrayList<>();
    for (ManifestFile manifest : head.allManifests(io)) {
      if (manifest.content() == ManifestContent.DELETES) {
        deleteFiles += (long) manifest.addedFilesCount() + manifest.existingFilesCount();
      } else {
        all.add(
            known.get(
                new Key(manifest.path(), smallBytes), key -> read(table, manifest, smallBytes)));
      }
    }
    long small = all.stream().mapToLong(Listed::small).sum();
    return new Counts(
        all.stream().mapToLong(Listed::files).sum(),
        small,
        deleteFiles,
        all.stream().mapToLong(Listed::bytes).sum(),
        small - all.stream().flatMap(listed -> listed.partitions().stream()).distinct().count());
  }

  private Listed read(TableMetadata table, ManifestFile manifest, long smallBytes) {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    long small = 0;
    Set<Integer> partitions = new HashSet<>();
    PartitionSpec spec = table.spec(manifest.partitionSpecId());
    StructLikeWrapper partition = StructLikeWrapper.forType(spec.partitionType());
    try (ManifestReader<DataFile> files = ManifestFiles.read(manifest, io, table.specsById())) {
      for (DataFile file : files) {
        sizes.accept(file.fileSizeInBytes());
        if (file.fileSizeInBytes() < smallBytes) {
          small++;
          partitions.add(spec.isPartitioned() ? partition.set(file.partition()).hashCode() : 0);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Listed(sizes.getCount(), small, sizes.getSum(), partitions);
  }
}
