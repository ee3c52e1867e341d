package io.junction.catalog.undo;

import static java.util.Objects.requireNonNull;

import io.junction.catalog.fence.Commit;
import io.junction.catalog.fence.Draft;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;

/** Writes the files and the snapshot that carry out a {@link Reversal}. It commits nothing. */
public final class Restoration {
  /** In the summary of an undo's snapshot: the id of the snapshot that it reverses. */
  static final String UNDONE_SNAPSHOT = "junction.undone-snapshot-id";

  private final FileIO io;
  private final long undoneSnapshotId;
  private final List<String> written = new ArrayList<>();

  public Restoration(FileIO io, long undoneSnapshotId) {
    this.io = io;
    this.undoneSnapshotId = undoneSnapshotId;
  }

  /**
   * The commit, still unsigned.
   *
   * @throws InterruptedIOException if the thread is interrupted while files are copied
   */
  public Commit prepare(Reversal reversal) throws IOException {
    Draft draft = new Draft(reversal.base(), io);
    Table table = draft.table();
    RowDelta delta = table.newRowDelta().set(UNDONE_SNAPSHOT, Long.toString(undoneSnapshotId));
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    reversal
        .now()
        .forEach(
            (file, task) -> {
              if (!reversal.before().containsKey(file)) {
                delta.removeRows(task.file());
              }
              // Other files may need a delete file that an earlier write shares among them.
              positionDeletes(task).stream()
                  .filter(
                      d ->
                          ContentFileUtil.isFileScoped(d)
                              || reversal.ownDeletes().contains(d.location()))
                  .forEach(delta::removeDeletes);
            });
    PositionDeletes deletes = new PositionDeletes(table, written::add);
    for (Map.Entry<FileIdentity, FileScanTask> before : reversal.before().entrySet()) {
      FileScanTask old = before.getValue();
      FileScanTask present = reversal.now().get(before.getKey());
      DataFile file = present != null ? present.file() : copy(table, before.getKey(), old.file());
      if (present == null) {
        delta.addRows(file);
      }
      deletes.rewrite(positionDeletes(old), old.file(), file).forEach(delta::addDeletes);
    }
    try {
      return Commit.to(reversal.base()).addingToMain(reversal.base(), delta.apply());
    } finally {
      written.addAll(draft.written());
    }
  }

  /** Deletes what was written. Only for a commit that has not landed and never can. */
  public void discard() {
    written.forEach(io::deleteFile);
    written.clear();
  }

  private DataFile copy(Table table, FileIdentity identity, DataFile file) throws IOException {
    String location = table.locationProvider().newDataLocation(identity.copyName(file.format()));
    try (InputStream in = io.newInputFile(file.location(), file.fileSizeInBytes()).newStream()) {
      written.add(location);
      try (OutputStream out = io.newOutputFile(location).create()) {
        byte[] buffer = new byte[1 << 16];
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
          if (Thread.interrupted()) {
            throw new InterruptedIOException();
          }
          out.write(buffer, 0, length);
        }
      }
    }
    return DataFiles.builder(requireNonNull(table.specs().get(file.specId())))
        .copy(file)
        .withPath(location)
        .build();
  }

  private static List<DeleteFile> positionDeletes(FileScanTask task) {
    return task.deletes().stream()
        .filter(d -> d.content() == FileContent.POSITION_DELETES)
        .toList();
  }
}
