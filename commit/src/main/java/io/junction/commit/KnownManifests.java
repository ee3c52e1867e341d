package io.junction.commit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;

/**
 * What this process has lately written into manifests and their lists, so that the next append need
 * not read it back. These files never change. Only tables of format version 2 are remembered, since
 * later lists also assign row ids.
 */
final class KnownManifests {
  private static final Duration LIFETIME = Duration.ofMinutes(10);
  private static final int MAX_LISTED = 10_000;
  private static final int MAX_BYTES = 8 << 20;
  private static final int BYTES_PER_FILE = 1_024;
  private static final int BYTES_PER_COLUMN = 400;
  private static final long UNASSIGNED = -1;

  /** The files that a manifest adds. Their partition values have the types of this schema. */
  private record Added(int schemaId, List<DataFile> files) {}

  private final Cache<String, List<ManifestFile>> lists =
      Caffeine.newBuilder()
          .maximumWeight(MAX_LISTED)
          .weigher((String location, List<ManifestFile> list) -> list.size())
          .expireAfterWrite(LIFETIME)
          .build();

  private final Cache<String, Added> manifests =
      Caffeine.newBuilder()
          .maximumWeight(MAX_BYTES)
          .weigher((String location, Added added) -> bytesOf(added.files()))
          .expireAfterWrite(LIFETIME)
          .build();

  void remember(TableMetadata base, Snapshot snapshot, AppendSnapshot written) {
    if (base.formatVersion() == 2) {
      lists.put(
          snapshot.manifestListLocation(),
          written.manifests().stream().map(one -> asListed(one, snapshot)).toList());
      written
          .added()
          .forEach(
              (one, files) -> manifests.put(one.path(), new Added(base.currentSchemaId(), files)));
    }
  }

  void forget(List<String> locations) {
    lists.invalidateAll(locations);
    manifests.invalidateAll(locations);
  }

  /** The head's manifests, for the snapshot that follows it. */
  List<ManifestFile> takeHeadOf(TableMetadata table, FileIO io) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return List.of();
    }
    // A table that was upgraded from version 1 may have a head without a list.
    String location = head.manifestListLocation();
    List<ManifestFile> known = location == null ? null : lists.asMap().remove(location);
    return known != null ? known : head.allManifests(io);
  }

  /** The files of those manifests that can be written again for the table as it is now. */
  Map<ManifestFile, List<DataFile>> filesIn(List<ManifestFile> listed, TableMetadata table) {
    Map<ManifestFile, List<DataFile>> files = new LinkedHashMap<>();
    for (ManifestFile manifest : table.formatVersion() == 2 ? listed : List.<ManifestFile>of()) {
      Added added = manifests.getIfPresent(manifest.path());
      if (added != null
          && added.schemaId() == table.currentSchemaId()
          && manifest.partitionSpecId() == table.defaultSpecId()) {
        files.put(manifest, added.files());
      }
    }
    return files;
  }

  /** A new manifest gets its snapshot's sequence number from the list. */
  private static ManifestFile asListed(ManifestFile manifest, Snapshot snapshot) {
    if (manifest.sequenceNumber() != UNASSIGNED) {
      return manifest;
    }
    ManifestFile listed = manifest.copy();
    set(listed, ManifestFile.SEQUENCE_NUMBER, snapshot.sequenceNumber());
    if (manifest.minSequenceNumber() == UNASSIGNED) {
      set(listed, ManifestFile.MIN_SEQUENCE_NUMBER, snapshot.sequenceNumber());
    }
    return listed;
  }

  private static void set(ManifestFile manifest, NestedField field, long value) {
    ((StructLike) manifest).set(ManifestFile.schema().columns().indexOf(field), value);
  }

  private static int bytesOf(List<DataFile> files) {
    long bytes = files.stream().mapToLong(KnownManifests::bytesOf).sum();
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }

  private static long bytesOf(DataFile file) {
    long columns = Stream.ofNullable(file.columnSizes()).mapToLong(Map::size).sum();
    long bounds =
        Stream.concat(Stream.ofNullable(file.lowerBounds()), Stream.ofNullable(file.upperBounds()))
            .flatMap(byColumn -> byColumn.values().stream())
            .mapToLong(ByteBuffer::remaining)
            .sum();
    return BYTES_PER_FILE + BYTES_PER_COLUMN * columns + bounds;
  }
}
