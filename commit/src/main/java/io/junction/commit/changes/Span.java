package io.junction.commit.changes;

import io.junction.commit.Signature;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that one operation added to a table. A transaction, or another engine's one commit,
 * can add several under one signature.
 *
 * @param snapshots oldest first
 */
public record Span(List<Snapshot> snapshots) {
  /** Empty if one of its snapshots, or the one before them, has expired. */
  public static Optional<Span> endingIn(Table table, long snapshotId) {
    Snapshot last = table.snapshot(snapshotId);
    if (last == null) {
      return Optional.empty();
    }
    Optional<String> signer = Signature.operationOf(last);
    Deque<Snapshot> span = new ArrayDeque<>(List.of(last));
    while (span.getFirst().parentId() != null) {
      Snapshot parent = table.snapshot(span.getFirst().parentId());
      if (parent == null) {
        return Optional.empty();
      } else if (signer.isEmpty() || !signer.equals(Signature.operationOf(parent))) {
        return Optional.of(new Span(List.copyOf(span)));
      }
      span.addFirst(parent);
    }
    return Optional.of(new Span(List.copyOf(span)))
        .filter(whole -> beganTheTable(span.getFirst(), table.io()));
  }

  /** The snapshot before it. Null if it began the table. */
  public @Nullable Long parentId() {
    return snapshots.get(0).parentId();
  }

  public long lastId() {
    return snapshots.get(snapshots.size() - 1).snapshotId();
  }

  public FileDiff files(RowReader reader) {
    return FileDiff.of(reader, parentId(), lastId());
  }

  /** The columns that a snapshot was written under. */
  public static Schema schemaAt(Table table, @Nullable Long snapshotId) {
    return snapshotId == null
        ? table.schema()
        : SnapshotUtil.schemaFor(table, snapshotId.longValue());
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
}
