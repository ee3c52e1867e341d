package io.junction.commit.undo;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.Draft;
import io.junction.commit.Signature;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiPredicate;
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
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to reverse one commit on a table's present head. The data files that it touched are
 * to be as they were before it, and all others as they are now.
 *
 * @param before the touched files that were there before the commit, with their deletes then
 * @param now the touched files that are there now, with their deletes now
 */
public record Reversal(
    TableMetadata base,
    Map<FileIdentity, FileScanTask> before,
    Map<FileIdentity, FileScanTask> now) {

  private static final int MAX_NAMED = 10;

  /**
   * Plans it, and changes nothing.
   *
   * @param undos the undos that have landed on the table, each with the operation that it reverses
   * @throws JunctionException if the snapshot's history has expired, or later writes are in the way
   */
  public static Reversal of(TableMetadata base, FileIO io, long snapshotId, Map<UUID, UUID> undos) {
    Table table = new Draft(base, io).table();
    List<Snapshot> write = commitEndingIn(table, snapshotId);
    List<Snapshot> later = laterThan(table, snapshotId);
    Long parentId = write.get(write.size() - 1).parentId();
    FileChanges changes = FileChanges.of(table, write);
    Set<String> deletes = changes.deletes().map(DeleteFile::location).collect(toSet());
    Map<FileIdentity, DataFile> touched = new HashMap<>();
    changes.data().forEach(file -> touched.put(FileIdentity.of(file.location()), file));
    if (!deletes.isEmpty()) {
      Predicate<FileScanTask> affected =
          task ->
              task.deletes().stream()
                  .filter(delete -> deletes.contains(delete.location()))
                  .anyMatch(delete -> PositionDeletes.hit(table, delete, task.file()));
      for (Long id : Arrays.asList(parentId, snapshotId)) {
        files(scanAt(table, id), affected).forEach((file, task) -> touched.put(file, task.file()));
      }
    }
    // After a later undo a file may have had another path, under which a delete file names it.
    boolean moved = later.stream().anyMatch(other -> undone(other) != null);
    BiPredicate<DeleteFile, DataFile> hits =
        (d, file) -> moved || PositionDeletes.hit(table, d, file);
    Predicate<Snapshot> conflicts =
        other ->
            Long.toString(snapshotId).equals(undone(other))
                || FileChanges.of(table, List.of(other)).touch(touched, deletes, hits);
    refuseConflicts(
        inEffect(later, undos).stream()
            .filter(s -> !DataOperations.APPEND.equals(s.operation()) || undone(s) != null)
            .filter(conflicts));
    Predicate<FileScanTask> isTouched =
        task -> touched.containsKey(FileIdentity.of(task.file().location()));
    Reversal reversal =
        new Reversal(
            base,
            files(scanAt(table, parentId), isTouched),
            files(Optional.of(table.newScan()), isTouched));
    reversal.refuseEqualityDeletes(changes);
    return reversal;
  }

  /** Whether the commit touched no file. */
  public boolean empty() {
    return before.isEmpty() && now.isEmpty();
  }

  /** A file from before format version 3 gets its id from the first commit after the upgrade. */
  @Nullable Long firstRowId(DataFile restored) {
    FileScanTask present = now.get(FileIdentity.of(restored.location()));
    return present != null ? present.file().firstRowId() : restored.firstRowId();
  }

  /** Newest first. Another engine's one commit can add several snapshots under one signature. */
  private static List<Snapshot> commitEndingIn(Table table, long snapshotId) {
    List<Snapshot> commit = new ArrayList<>(List.of(unexpired(table, snapshotId)));
    Optional<String> signer = Signature.operationOf(commit.get(0));
    for (Long id = commit.get(0).parentId(); id != null; ) {
      Snapshot parent = unexpired(table, id);
      if (signer.isEmpty() || !signer.equals(Signature.operationOf(parent))) {
        break;
      }
      commit.add(parent);
      id = parent.parentId();
    }
    Snapshot oldest = commit.get(commit.size() - 1);
    if (oldest.parentId() == null && !beganTheTable(oldest, table.io())) {
      throw expired();
    }
    return commit;
  }

  /**
   * Some engines' expiry blanks the parent of the oldest snapshot that stays. The sequence number
   * alone does not tell: snapshots of format version 1 use none up.
   */
  private static boolean beganTheTable(Snapshot snapshot, FileIO io) {
    return snapshot.sequenceNumber() == 1
        && snapshot.allManifests(io).stream()
            .allMatch(
                m -> m.sequenceNumber() == 1 && !m.hasExistingFiles() && !m.hasDeletedFiles());
  }

  private static Snapshot unexpired(Table table, long snapshotId) {
    return Optional.ofNullable(table.snapshot(snapshotId)).orElseThrow(Reversal::expired);
  }

  private static JunctionException expired() {
    return impossible(
        "its snapshot, or the one before it, has expired, and the old rows with it. Write them again.");
  }

  /** The snapshots of main after this one, newest first. */
  private static List<Snapshot> laterThan(Table table, long snapshotId) {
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
    Set<String> standing =
        newestFirst.stream().flatMap(s -> Signature.operationOf(s).stream()).collect(toSet());
    Map<String, String> reverses = new HashMap<>();
    undos.forEach((undo, write) -> reverses.put(undo.toString(), write.toString()));
    for (Snapshot snapshot : newestFirst) {
      String id = Signature.operationOf(snapshot).orElse("");
      if (standing.contains(id) && standing.remove(reverses.get(id))) {
        standing.remove(id);
      }
    }
    return newestFirst.stream()
        .filter(s -> Signature.operationOf(s).map(standing::contains).orElse(true))
        .toList();
  }

  private static void refuseConflicts(Stream<Snapshot> conflicts) {
    List<String> inTheWay =
        conflicts
            .map(s -> Signature.operationOf(s).orElse("unsigned snapshot " + s.snapshotId()))
            .distinct()
            .toList();
    if (!inTheWay.isEmpty()) {
      throw new JunctionException(
          ErrorCode.UNDO_CONFLICT,
          "Later writes changed the same files, newest first: "
              + inTheWay.stream().limit(MAX_NAMED).collect(joining(", "))
              + (inTheWay.size() > MAX_NAMED
                  ? " and " + (inTheWay.size() - MAX_NAMED) + " more"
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
        before.values().stream().flatMap(task -> task.deletes().stream());
    if (Stream.concat(changes.deletes(), ofRestored)
        .anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES)) {
      throw impossible(
          "its files have equality deletes, which an undo cannot restore. Read the old rows with VERSION AS OF.");
    }
  }

  /** Empty for the time before the first snapshot. */
  private static Optional<TableScan> scanAt(Table table, @Nullable Long snapshotId) {
    return Optional.ofNullable(snapshotId).map(table.newScan()::useSnapshot);
  }

  private static Map<FileIdentity, FileScanTask> files(
      Optional<TableScan> scan, Predicate<FileScanTask> wanted) {
    Map<FileIdentity, FileScanTask> files = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        scan.map(s -> s.includeColumnStats().planFiles()).orElseGet(CloseableIterable::empty)) {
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
