package io.junction.face;

import io.junction.commit.ChangeSet;
import io.junction.ledger.operation.Operation;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/**
 * What a plain append is shown of its target. It needs none of the history, which would take longer
 * to send and parse with every snapshot. A commit holds only its own changes, so none of this
 * reaches the table.
 */
final class AppendTarget {
  private static final int LONG_HISTORY = 10;

  private AppendTarget() {}

  /**
   * An append reads only its target's head, and afterwards looks for its own snapshot. Any other
   * operation gets the table as it is.
   */
  static TableMetadata trimmed(Operation op, Optional<Long> ownSnapshot, TableMetadata table) {
    boolean needsOnlyHead =
        op.sharesTurn()
            && table.snapshots().size() >= LONG_HISTORY
            && ownSnapshot.map(own -> own == ChangeSet.headOf(table)).orElse(true);
    return needsOnlyHead ? TableReads.withoutHistory(table) : table;
  }
}
