package io.junction.catalog.fence;

import static org.apache.iceberg.SnapshotSummary.ADDED_DELETE_FILES_PROP;
import static org.apache.iceberg.SnapshotSummary.ADDED_POS_DELETES_PROP;
import static org.apache.iceberg.SnapshotSummary.ADDED_RECORDS_PROP;
import static org.apache.iceberg.SnapshotSummary.DELETED_RECORDS_PROP;
import static org.apache.iceberg.SnapshotSummary.REMOVED_DELETE_FILES_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_DELETE_FILES_PROP;

import io.junction.contract.AffectedRows;
import io.junction.ledger.operation.Operation;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/**
 * The exact rows that a commit changes. A snapshot's summary counts the rows of whole files. That
 * is enough unless rows are rewritten unchanged beside updated ones, or a removed file had rows
 * deleted already.
 */
public final class RowCounts {
  private static final String MERGE = "spark.merge-into.num-target-rows-";

  private final Operation op;
  private final Snapshot snapshot;
  private final long added;
  private final long removed;
  private final long masked;

  public RowCounts(Operation op, Snapshot snapshot) {
    this.op = op;
    this.snapshot = snapshot;
    added = summed(ADDED_RECORDS_PROP);
    removed = summed(DELETED_RECORDS_PROP);
    masked = summed(ADDED_POS_DELETES_PROP);
  }

  /** Null where no exact number exists. */
  public @Nullable AffectedRows exact() {
    return switch (op.verb()) {
      case "UPDATE" -> rows(0, removed == 0 ? Long.valueOf(added) : null, 0L);
      case "DELETE" ->
          rows(0, 0L, summaryTellsRemovals() ? Long.valueOf(removed - added + masked) : null);
      case "TRUNCATE", "INSERT OVERWRITE" ->
          rows(added, 0L, summaryTellsRemovals() ? Long.valueOf(removed) : null);
      case "MERGE" -> merged();
      default -> appended();
    };
  }

  /**
   * Whether an UPDATE's new files hold more or fewer rows than those they replace
   * (apache/iceberg#18004). Among rows that were deleted earlier, only more can be told.
   */
  public boolean updateChangesTotal() {
    return op.verb().equals("UPDATE")
        && (parentHasDeletes() ? added > removed + masked : added != removed + masked);
  }

  /** Spark's counters run again with a repeated stage, so they must agree with the files. */
  private @Nullable AffectedRows merged() {
    if (!snapshot.summary().containsKey(MERGE + "inserted")) {
      return added + removed + masked == 0 ? AffectedRows.NONE : appended();
    }
    AffectedRows rows =
        new AffectedRows(
            summed(MERGE + "inserted"), summed(MERGE + "updated"), summed(MERGE + "deleted"));
    boolean agrees =
        rows.inserted() + rows.updated() + summed(MERGE + "copied") == added
            && ((parentHasDeletes() && removed > 0)
                || rows.inserted() - rows.deleted()
                    == added - removed - masked + summed(SnapshotSummary.REMOVED_POS_DELETES_PROP));
    return agrees ? rows : appended();
  }

  private @Nullable AffectedRows appended() {
    return DataOperations.APPEND.equals(snapshot.operation())
        ? new AffectedRows(added, 0, 0)
        : null;
  }

  private boolean summaryTellsRemovals() {
    return removed + masked == 0 || !parentHasDeletes();
  }

  private boolean parentHasDeletes() {
    return !snapshot.summary().containsKey(TOTAL_DELETE_FILES_PROP)
        || summed(TOTAL_DELETE_FILES_PROP) + summed(REMOVED_DELETE_FILES_PROP)
            > summed(ADDED_DELETE_FILES_PROP);
  }

  private static @Nullable AffectedRows rows(
      long inserted, @Nullable Long updated, @Nullable Long deleted) {
    return updated == null || deleted == null ? null : new AffectedRows(inserted, updated, deleted);
  }

  /** Another engine may write anything into a summary. */
  private long summed(String key) {
    String value = snapshot.summary().getOrDefault(key, "");
    return value.matches("[0-9]{1,18}") ? Long.parseLong(value) : 0;
  }
}
