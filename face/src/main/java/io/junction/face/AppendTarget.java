package io.junction.face;

import io.junction.ledger.operation.Operation;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * What a plain append is shown of its target. It needs none of the history, which would take longer
 * to send and parse with every snapshot. A commit holds only its own changes, so none of this
 * reaches the table.
 */
final class AppendTarget {
  private static final int LONG_HISTORY = 10;

  private AppendTarget() {}

  /** Any other operation gets the table as it is. */
  static TableMetadata trimmed(Operation op, TableMetadata table) {
    Snapshot head = table.currentSnapshot();
    if (!op.sharesTurn() || head == null || !needsOnlyHead(op, table, head)) {
      return table;
    }
    return TableMetadata.buildFrom(table)
        .withMetadataLocation(table.metadataFileLocation())
        .setPreviousFileLocation(null)
        .suppressHistoricalSnapshots()
        .discardChanges()
        .build();
  }

  /** An append reads only its target's head, and afterwards looks for its own snapshot. */
  private static boolean needsOnlyHead(Operation op, TableMetadata table, Snapshot head) {
    return table.snapshots().size() >= LONG_HISTORY
        && (op.intentSnapshotId() == null || op.intentSnapshotId() == head.snapshotId());
  }
}
