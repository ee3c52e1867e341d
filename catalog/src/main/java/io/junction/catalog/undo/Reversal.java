package io.junction.catalog.undo;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.junction.catalog.fence.Draft;
import io.junction.catalog.fence.Signature;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to reverse one snapshot on a table's present head. The data files that the snapshot
 * touched are to be as they were before it, and all others as they are now.
 *
 * @param before the touched files that were there before the snapshot, with their deletes then
 * @param now the touched files that are there now, with their deletes now
 * @param ownDeletes the locations of the delete files that the snapshot changed
 */
public record Reversal(
    TableMetadata base,
    Map<FileIdentity, FileScanTask> before,
    Map<FileIdentity, FileScanTask> now,
    Set<String> ownDeletes) {

  private static final int MOST_NAMED = 10;

  /**
   * Plans it, and changes nothing.
   *
   * @param undos the undos that have landed on the table, each with the operation that it reverses
   * @throws JunctionException if the snapshot's history has expired, or later writes are in the way
   */
  public static Reversal of(TableMetadata base, FileIO io, long snapshotId, Map<UUID, UUID> undos) {
    Table table = new Draft(base, io).table();
    List<Snapshot> later = laterThan(table, snapshotId);
    Snapshot write = table.snapshot(snapshotId);
    FileChanges changes = FileChanges.of(table, write);

    Set<String> deletes = changes.deletes().map(DeleteFile::location).collect(toSet());
    Map<FileIdentity, DataFile> touched = new HashMap<>();
    changes.data().forEach(file -> touched.put(FileIdentity.of(file.location()), file));
    if (!deletes.isEmpty()) {
      Predicate<FileScanTask> affected =
          task -> task.deletes().stream().map(DeleteFile::location).anyMatch(deletes::contains);
      Stream.of(write.parentId(), write.snapshotId())
          .forEach(
              id ->
                  files(table, id, affected)
                      .forEach((file, task) -> touched.put(file, task.file())));
    }
    refuseConflicts(
        inEffect(later, undos).stream()
            .filter(
                other -> !DataOperations.APPEND.equals(other.operation()) || undone(other) != null)
            .filter(
                other ->
                    Long.toString(snapshotId).equals(undone(other))
                        || FileChanges.of(table, other).touch(touched, deletes)));
    Predicate<FileScanTask> isTouched =
        task -> touched.containsKey(FileIdentity.of(task.file().location()));
    Reversal reversal =
        new Reversal(
            base,
            files(table, write.parentId(), isTouched),
            files(table, table.currentSnapshot().snapshotId(), isTouched),
            deletes);
    reversal.refuseEqualityDeletes(changes);
    return reversal;
  }

  /** Whether the snapshot touched no file. */
  public boolean empty() {
    return before.isEmpty() && now.isEmpty();
  }

  /** The snapshots of main after this one, newest first. */
  private static List<Snapshot> laterThan(Table table, long snapshotId) {
    Snapshot write = table.snapshot(snapshotId);
    if (write == null || (write.parentId() != null && table.snapshot(write.parentId()) == null)) {
      throw impossible(
          "its snapshot, or the one before it, has expired, and the old rows with it. Write them again.");
    }
    List<Snapshot> later = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (snapshot.snapshotId() == snapshotId) {
        return later;
      }
      later.add(snapshot);
    }
    throw impossible(
        "it is not on the branch main, or snapshots after it have expired. Change the rows with SQL.");
  }

  /** A write and its undo cancel out when both came later. */
  private static List<Snapshot> inEffect(List<Snapshot> newestFirst, Map<UUID, UUID> undos) {
    Map<String, Snapshot> byOperation = new HashMap<>();
    newestFirst.forEach(s -> Signature.operationOf(s).ifPresent(id -> byOperation.put(id, s)));
    Map<Long, Snapshot> reverses = new HashMap<>();
    undos.forEach(
        (undo, write) -> {
          Snapshot own = byOperation.get(undo.toString());
          Snapshot reversed = byOperation.get(write.toString());
          if (own != null && reversed != null) {
            reverses.put(own.snapshotId(), reversed);
          }
        });
    Set<Snapshot> standing = new LinkedHashSet<>(newestFirst);
    for (Snapshot snapshot : newestFirst) {
      if (standing.contains(snapshot) && standing.remove(reverses.get(snapshot.snapshotId()))) {
        standing.remove(snapshot);
      }
    }
    return List.copyOf(standing);
  }

  private static void refuseConflicts(Stream<Snapshot> conflicts) {
    List<String> inTheWay =
        conflicts
            .map(s -> Signature.operationOf(s).orElse("unsigned snapshot " + s.snapshotId()))
            .toList();
    if (!inTheWay.isEmpty()) {
      throw new JunctionException(
          ErrorCode.UNDO_CONFLICT,
          "Later writes changed the same files, newest first: "
              + inTheWay.stream().limit(MOST_NAMED).collect(joining(", "))
              + (inTheWay.size() > MOST_NAMED
                  ? " and " + (inTheWay.size() - MOST_NAMED) + " more"
                  : "")
              + ". If one is an undo of this write, it is undone already. Otherwise undo them first, or change the rows with SQL.");
    }
  }

  /** Set for an undo, which is the only kind of append that can touch an older file. */
  private static @Nullable String undone(Snapshot snapshot) {
    return snapshot.summary().get(Restoration.UNDONE_SNAPSHOT);
  }

  private void refuseEqualityDeletes(FileChanges changes) {
    Stream<DeleteFile> ofRestored =
        before.entrySet().stream()
            .filter(file -> !now.containsKey(file.getKey()))
            .flatMap(file -> file.getValue().deletes().stream());
    if (Stream.concat(changes.deletes(), ofRestored)
        .anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES)) {
      throw impossible(
          "its files have equality deletes, which an undo cannot restore. Read the old rows with VERSION AS OF.");
    }
  }

  private static Map<FileIdentity, FileScanTask> files(
      Table table, @Nullable Long snapshotId, Predicate<FileScanTask> wanted) {
    Map<FileIdentity, FileScanTask> files = new HashMap<>();
    if (snapshotId == null) {
      return files;
    }
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshotId).includeColumnStats().planFiles()) {
      CloseableIterable.filter(tasks, wanted)
          .forEach(task -> files.put(FileIdentity.of(task.file().location()), task));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  private static JunctionException impossible(String why) {
    return new JunctionException(ErrorCode.CONFLICT, "The write cannot be undone: " + why);
  }
}
