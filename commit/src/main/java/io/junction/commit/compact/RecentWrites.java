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
 * @param rewrittenUntil an hour after the last write that did so; null if that is past
 * @param changes the sequence numbers of those that did more than append
 */
public record RecentWrites(
    @Nullable Instant quietAt,
    boolean rewriteFiles,
    @Nullable Instant rewrittenUntil,
    Set<Long> changes) {
  public static final RecentWrites NONE = new RecentWrites(null, false, null, Set.of());

  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final Duration LONG_WINDOW = Duration.ofHours(1);

  public static RecentWrites of(TableMetadata table, Instant now) {
    Snapshot head = table.currentSnapshot();
    if (head == null) {
      return NONE;
    }
    Instant quietAt = null;
    boolean rewriteFiles = false;
    Instant rewrittenUntil = null;
    Set<Long> changes = new HashSet<>();
    for (Snapshot write : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot)) {
      Instant at = Instant.ofEpochMilli(write.timestampMillis());
      if (!at.plus(LONG_WINDOW).isAfter(now)) {
        break;
      }
      if (write.summary() == null || DataOperations.REPLACE.equals(write.operation())) {
        continue;
      }
      boolean rewrites = write.summary().containsKey(SnapshotSummary.DELETED_FILES_PROP);
      if (rewrites && rewrittenUntil == null) {
        rewrittenUntil = at.plus(LONG_WINDOW);
      }
      if (at.plus(WINDOW).isAfter(now)) {
        quietAt = quietAt == null ? at.plus(WINDOW) : quietAt;
        rewriteFiles |= rewrites;
        if (!DataOperations.APPEND.equals(write.operation())) {
          changes.add(write.sequenceNumber());
        }
      }
    }
    return new RecentWrites(quietAt, rewriteFiles, rewrittenUntil, changes);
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
