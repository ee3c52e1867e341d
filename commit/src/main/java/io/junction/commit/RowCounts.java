package io.junction.commit;

import io.junction.contract.AffectedRows;
import io.junction.ledger.operation.Operation;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/**
 * The exact rows that a commit changes. Junction's Spark plugin counts them while it writes, and
 * puts them into the snapshot's summary. Of other engines' commits only appends can be counted.
 */
public final class RowCounts {
  private static final String INSERTED = "junction.inserted-records";
  private static final String UPDATED = "junction.updated-records";
  private static final String DELETED = "junction.deleted-records";

  private final Operation op;
  private final Snapshot snapshot;
  private final Map<String, String> summary;

  public RowCounts(Operation op, Snapshot snapshot) {
    this.op = op;
    this.snapshot = snapshot;
    this.summary = snapshot.summary();
  }

  /** Null where no exact number exists. */
  public @Nullable AffectedRows exact() {
    if (counted()) {
      return new AffectedRows(number(INSERTED), number(UPDATED), number(DELETED));
    }
    return DataOperations.APPEND.equals(snapshot.operation())
        ? new AffectedRows(number(SnapshotSummary.ADDED_RECORDS_PROP), 0, 0)
        : null;
  }

  /**
   * Whether a statement wrote more rows back than its old files held, or an UPDATE fewer
   * (apache/iceberg#18004).
   */
  public boolean losesOrDoublesRows() {
    return counted()
        && (summary.getOrDefault(DELETED, "").startsWith("-")
            || (op.verb().equals("UPDATE") && number(DELETED) > 0));
  }

  /** Another engine may write anything into a summary. */
  private boolean counted() {
    return op.workflowId() != null && summary.containsKey(DELETED);
  }

  private long number(String key) {
    String value = summary.getOrDefault(key, "");
    return value.matches("[0-9]{1,18}") ? Long.parseLong(value) : 0;
  }
}
