package io.junction.commit.changes;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Manifests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * The data files in which two snapshots of a table differ: those that only one has, and those of
 * which they delete other rows. It reads the manifests of both, and the deletes of these files.
 *
 * @param before such files of the first snapshot, with their deletes there and their columns'
 *     statistics
 * @param after such files of the second, without statistics
 */
public record FileDiff(
    Map<FileIdentity, FileScanTask> before, Map<FileIdentity, FileScanTask> after) {

  /** A null snapshot is the table before its first. */
  public static FileDiff of(RowReader reader, @Nullable Long from, @Nullable Long to) {
    return of(reader, from, to, file -> true);
  }

  /** The same among some files only. */
  public static FileDiff of(
      RowReader reader, @Nullable Long from, @Nullable Long to, Predicate<FileIdentity> among) {
    if (Objects.equals(from, to)) {
      return new FileDiff(Map.of(), Map.of());
    }
    ReadBudget.Listing held = reader.budget().listing();
    Predicate<FileIdentity> wanted = among.and(mayDiffer(reader, from, to, held));
    // Of the files that are the same in both, at most a digest is ever held.
    Map<FileIdentity, RowKey> differing = new HashMap<>();
    scan(
        reader,
        from,
        wanted,
        false,
        (file, task) -> {
          held.addName();
          differing.put(file, deletesOf(task));
        });
    Map<FileIdentity, FileScanTask> after = new LinkedHashMap<>();
    scan(
        reader,
        to,
        wanted,
        false,
        (file, task) -> {
          if (!differing.remove(file, deletesOf(task))) {
            held.add(task.file());
            after.put(file, task);
          }
        });
    Map<FileIdentity, FileScanTask> before =
        differing.isEmpty()
            ? new HashMap<>()
            : files(reader, from, differing::containsKey, true, held);
    for (FileIdentity file : List.copyOf(before.keySet())) {
      FileScanTask still = after.get(file);
      if (still != null
          && reader
              .live(still)
              .positions()
              .equals(reader.live(requireNonNull(before.get(file))).positions())) {
        before.remove(file);
        after.remove(file);
      }
    }
    return new FileDiff(before, after);
  }

  /** Some of a snapshot's files, with their deletes and without statistics. */
  public static Map<FileIdentity, FileScanTask> files(
      RowReader reader, @Nullable Long snapshotId, Predicate<FileIdentity> among) {
    return files(reader, snapshotId, among, false, reader.budget().listing());
  }

  private static Map<FileIdentity, FileScanTask> files(
      RowReader reader,
      @Nullable Long snapshotId,
      Predicate<FileIdentity> among,
      boolean statistics,
      ReadBudget.Listing held) {
    Map<FileIdentity, FileScanTask> files = new LinkedHashMap<>();
    scan(
        reader,
        snapshotId,
        among,
        statistics,
        (file, task) -> {
          held.add(task.file());
          files.put(file, task);
        });
    return files;
  }

  public boolean isEmpty() {
    return before.isEmpty() && after.isEmpty();
  }

  public boolean touches(FileIdentity file) {
    return before.containsKey(file) || after.containsKey(file);
  }

  public FileDiff reversed() {
    return new FileDiff(after, before);
  }

  /** The files that only the second snapshot has. */
  public List<DataFile> newFiles() {
    return after.entrySet().stream()
        .filter(file -> !before.containsKey(file.getKey()))
        .map(file -> file.getValue().file())
        .toList();
  }

  /** The rows that are no longer where they were. Equal ones may have arrived elsewhere. */
  public Stream<RowSet.Part> left(RowReader reader) {
    return before.entrySet().stream()
        .map(
            file -> {
              RowSet.Part was = reader.live(file.getValue());
              FileScanTask still = after.get(file.getKey());
              return still == null ? was : was.without(reader.live(still).positions());
            });
  }

  /** How many rows {@link #left} has. A file without deletes that went is not looked at. */
  public long countLeft(RowReader reader) {
    long rows = 0;
    for (Map.Entry<FileIdentity, FileScanTask> file : before.entrySet()) {
      FileScanTask was = file.getValue();
      FileScanTask still = after.get(file.getKey());
      if (still == null && was.deletes().isEmpty()) {
        rows += was.file().recordCount();
      } else {
        BitSet kept = still == null ? new BitSet() : reader.live(still).positions();
        rows += reader.live(was).without(kept).positions().cardinality();
      }
    }
    return rows;
  }

  /** The rows that were not where they are. */
  public Stream<RowSet.Part> arrived(RowReader reader) {
    return reversed().left(reader);
  }

  private static RowKey deletesOf(FileScanTask task) {
    return RowKey.of(
        task.deletes().stream().map(d -> d.location() + "#" + d.contentOffset()).sorted().toList());
  }

  /** Under the same deletes, the files of a manifest that both snapshots have are the same. */
  private static Predicate<FileIdentity> mayDiffer(
      RowReader reader, @Nullable Long from, @Nullable Long to, ReadBudget.Listing held) {
    Set<ManifestFile> unshared = manifests(reader, from);
    for (ManifestFile manifest : manifests(reader, to)) {
      if (!unshared.remove(manifest)) {
        unshared.add(manifest);
      }
    }
    if (unshared.stream().anyMatch(manifest -> manifest.content() == ManifestContent.DELETES)) {
      return file -> true;
    }
    Set<FileIdentity> files = new HashSet<>();
    for (ManifestFile manifest : unshared) {
      reader.budget().spend(manifest);
      Manifests.eachFile(
          manifest,
          reader.table().io(),
          file -> {
            if (files.add(FileIdentity.of(file.location()))) {
              held.addName();
            }
          });
    }
    return files::contains;
  }

  private static Set<ManifestFile> manifests(RowReader reader, @Nullable Long snapshotId) {
    Table table = reader.table();
    return snapshotId == null
        ? new HashSet<>()
        : new HashSet<>(table.snapshot(snapshotId).allManifests(table.io()));
  }

  private static void scan(
      RowReader reader,
      @Nullable Long snapshotId,
      Predicate<FileIdentity> among,
      boolean statistics,
      BiConsumer<FileIdentity, FileScanTask> each) {
    if (snapshotId == null) {
      return;
    }
    manifests(reader, snapshotId).forEach(reader.budget()::spend);
    TableScan scan = reader.table().newScan().useSnapshot(snapshotId);
    try (CloseableIterable<FileScanTask> tasks =
        (statistics ? scan.includeColumnStats() : scan).planFiles()) {
      for (FileScanTask task : tasks) {
        ReadBudget.stopIfInterrupted();
        FileIdentity file = FileIdentity.of(task.file().location());
        if (among.test(file)) {
          each.accept(file, task);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
