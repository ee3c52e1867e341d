package io.junction.commit.past;

import io.junction.commit.Signature;
import io.junction.ledger.past.SnapshotRecords;
import io.junction.ledger.past.SnapshotRecords.Head;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** What a table's metadata says for certain about the heads that main has had. */
final class SnapshotLog {
  private SnapshotLog() {}

  /** Oldest first. An entry is left out if removed snapshots may have ended its time. */
  static List<Head> heads(TableMetadata table) {
    Set<Long> halfway = halfway(table);
    List<HistoryEntry> log =
        table.snapshotLog().stream().filter(e -> !halfway.contains(e.snapshotId())).toList();
    List<Head> heads = new ArrayList<>();
    long until = SnapshotRecords.STILL_NAMED;
    for (int i = log.size() - 1; i >= 0; i--) {
      HistoryEntry entry = log.get(i);
      Snapshot head = table.snapshot(entry.snapshotId());
      if (head != null
          && entry.timestampMillis() < until
          && (i == log.size() - 1 || !gapBetween(table, head, log.get(i + 1).snapshotId()))) {
        heads.add(new Head(entry.snapshotId(), entry.timestampMillis(), until));
      }
      // Writers' clocks differ, and the later entry wins.
      until = Math.min(until, entry.timestampMillis());
    }
    Collections.reverse(heads);
    return heads;
  }

  /** The snapshots from which their own operation went on, as a transaction does. */
  static Set<Long> halfway(TableMetadata table) {
    Set<Long> halfway = new HashSet<>();
    for (Snapshot child : table.snapshots()) {
      Snapshot parent = child.parentId() == null ? null : table.snapshot(child.parentId());
      Optional<String> signer = Signature.operationOf(child);
      if (parent != null && signer.isPresent() && signer.equals(Signature.operationOf(parent))) {
        halfway.add(parent.snapshotId());
      }
    }
    return halfway;
  }

  /**
   * Iceberg's own library drops the whole log before a removed snapshot. Another catalog may drop
   * that entry alone, which makes the one before it seem to have lasted longer.
   */
  private static boolean gapBetween(TableMetadata table, Snapshot head, long nextId) {
    Snapshot at = table.snapshot(nextId);
    while (at != null && at.sequenceNumber() > head.sequenceNumber() + 1) {
      at = at.parentId() == null ? null : table.snapshot(at.parentId());
      if (at == null) {
        return true;
      }
    }
    return false;
  }
}
