package io.junction.commit.compact;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;

/**
 * A group whose new file is written and checked.
 *
 * @param sequenceNumber that of the snapshot whose deletes are folded in
 * @param file null if no row was left
 */
record Rewritten(List<Source> sources, long sequenceNumber, @Nullable DataFile file) {

  /**
   * An old file, and the rows that were taken from it.
   *
   * @param rows null if the group is too large to keep them in memory
   */
  record Source(FileScanTask task, BitSet live, @Nullable List<ReadRow> rows) {
    String location() {
      return Group.location(task);
    }

    /** The file as a later head lists it. One that was removed and added again is another. */
    @Nullable FileScanTask in(Map<String, FileScanTask> head) {
      FileScanTask now = head.get(location());
      return now != null
              && Objects.equals(now.file().fileSequenceNumber(), task.file().fileSequenceNumber())
              && Objects.equals(now.file().dataSequenceNumber(), task.file().dataSequenceNumber())
              && Objects.equals(now.file().firstRowId(), task.file().firstRowId())
          ? now
          : null;
    }

    boolean hasSameDeletes(FileScanTask now) {
      return DeleteFileSet.of(now.deletes()).equals(DeleteFileSet.of(task.deletes()));
    }
  }

  /** Whether the new file holds just the rows that the old ones have at this head. */
  boolean isCurrent(Map<String, FileScanTask> head) {
    return sources.stream()
        .allMatch(
            source -> {
              FileScanTask now = source.in(head);
              return now != null && source.hasSameDeletes(now);
            });
  }

  /**
   * Whether nothing happened to the old files but later equality deletes. Those apply to the new
   * file too, if it is added with this sequence number.
   */
  boolean lacksOnlyEqualityDeletes(Map<String, FileScanTask> head) {
    return sources.stream()
        .allMatch(
            source -> {
              FileScanTask now = source.in(head);
              if (now == null) {
                return false;
              }
              DeleteFileSet earlier = DeleteFileSet.create();
              now.deletes().stream()
                  .filter(
                      delete ->
                          delete.content() != FileContent.EQUALITY_DELETES
                              || delete.dataSequenceNumber() <= sequenceNumber)
                  .forEach(earlier::add);
              return earlier.equals(DeleteFileSet.of(source.task().deletes()));
            });
  }
}
