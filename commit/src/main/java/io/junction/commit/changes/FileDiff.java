package io.junction.commit.changes;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * The data files in which two snapshots of a table differ: those that only one has, and those of
 * which they delete other rows. It reads the manifests of both, and the deletes of these files.
 *
 * @param before such files of the first snapshot, with their deletes there
 * @param after such files of the second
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
    Table table = reader.table();
    // Of the files that are the same in both, which are most, only a digest is ever held.
    Map<FileIdentity, RowKey> differing = new HashMap<>();
    scan(table, from, among, (file, task) -> differing.put(file, deletesOf(task)));
    Map<FileIdentity, FileScanTask> after = new LinkedHashMap<>();
    scan(
        table,
        to,
        among,
        (file, task) -> {
          if (!differing.remove(file, deletesOf(task))) {
            after.put(file, task);
          }
        });
    Map<FileIdentity, FileScanTask> before =
        differing.isEmpty() ? new HashMap<>() : files(table, from, differing::containsKey);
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

  /** Some of a snapshot's files, with their deletes. */
  public static Map<FileIdentity, FileScanTask> files(
      Table table, @Nullable Long snapshotId, Predicate<FileIdentity> among) {
    Map<FileIdentity, FileScanTask> files = new LinkedHashMap<>();
    scan(table, snapshotId, among, files::put);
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

  /** The rows that were not where they are. */
  public Stream<RowSet.Part> arrived(RowReader reader) {
    return reversed().left(reader);
  }

  private static RowKey deletesOf(FileScanTask task) {
    return RowKey.of(
        task.deletes().stream().map(d -> d.location() + "#" + d.contentOffset()).sorted().toList());
  }

  private static void scan(
      Table table,
      @Nullable Long snapshotId,
      Predicate<FileIdentity> among,
      BiConsumer<FileIdentity, FileScanTask> each) {
    if (snapshotId == null) {
      return;
    }
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshotId).includeColumnStats().planFiles()) {
      for (FileScanTask task : tasks) {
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
