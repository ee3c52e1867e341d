package io.junction.commit.compact;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What users did to a table in the last minute.
 *
 * @param quietAt when that minute is over if nobody writes again; null if nobody wrote in it
 * @param rewriteFiles whether one of them replaced or removed a data file, as copy-on-write does
 * @param changes the sequence numbers of those that did more than append
 */
public record RecentWrites(@Nullable Instant quietAt, boolean rewriteFiles, Set<Long> changes) {
  public static final RecentWrites NONE = new RecentWrites(null, false, Set.of());

  private static final Duration WINDOW = Duration.ofMinutes(1);

  public static RecentWrites of(TableMetadata table, Instant now) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return NONE;
    }
    Instant quietAt = null;
    boolean rewriteFiles = false;
    Set<Long> changes = new HashSet<>();
    for (Snapshot write : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot)) {
      Instant over = Instant.ofEpochMilli(write.timestampMillis()).plus(WINDOW);
      if (!over.isAfter(now)) {
        break;
      } else if (write.summary() == null || DataOperations.REPLACE.equals(write.operation())) {
        continue;
      }
      quietAt = quietAt == null ? over : quietAt;
      if (!DataOperations.APPEND.equals(write.operation())) {
        changes.add(write.sequenceNumber());
        rewriteFiles |= write.summary().containsKey(SnapshotSummary.DELETED_FILES_PROP);
      }
    }
    return new RecentWrites(quietAt, rewriteFiles, changes);
  }

  boolean quiet() {
    return quietAt == null;
  }

  /** Whether they changed rows of this file. A rewrite outlives equality deletes. */
  boolean changed(FileScanTask task) {
    return isChange(task.file().fileSequenceNumber())
        || task.deletes().stream()
            .filter(delete -> delete.content() == FileContent.POSITION_DELETES)
            .anyMatch(delete -> isChange(delete.fileSequenceNumber()));
  }

  private boolean isChange(@Nullable Long sequenceNumber) {
    return sequenceNumber != null && changes.contains(sequenceNumber);
  }
}
