package io.junction.commit;

import io.junction.commit.undo.Reversal;
import io.junction.contract.AffectedRows;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/**
 * The exact rows that a commit changes. Our engine counts them while it writes, and puts them into
 * the snapshot's summary. Of another engine's it tells only those of an append, and {@link
 * EngineCounts} reads the files for the rest.
 */
public final class RowCounts {
  private static final String INSERTED = "junction.inserted-records";
  private static final String UPDATED = "junction.updated-records";
  private static final String DELETED = "junction.deleted-records";

  private final String verb;
  private final boolean ours;
  private final Snapshot snapshot;
  private final Map<String, String> summary;

  /** Takes whether one of our workflows made the snapshot. */
  RowCounts(String verb, boolean ours, Snapshot snapshot) {
    this.verb = verb;
    this.ours = ours;
    this.snapshot = snapshot;
    this.summary = snapshot.summary();
  }

  /** The entries of a summary that hold these rows. */
  public static Map<String, String> summaryOf(AffectedRows rows) {
    return Map.of(
        INSERTED,
        Long.toString(rows.inserted()),
        UPDATED,
        Long.toString(rows.updated()),
        DELETED,
        Long.toString(rows.deleted()));
  }

  /** The counts that a snapshot's summary claims, if any. */
  public static @Nullable AffectedRows recordedIn(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(DELETED)
        ? new RowCounts("", true, snapshot).exact()
        : null;
  }

  /** Null where no exact number exists. */
  public @Nullable AffectedRows exact() {
    if (counted()) {
      return new AffectedRows(number(INSERTED), number(UPDATED), number(DELETED));
    }
    return DataOperations.APPEND.equals(snapshot.operation()) && !Reversal.made(snapshot)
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
            || (verb.equals("UPDATE") && number(DELETED) > 0));
  }

  /** Another engine may write anything into a summary. */
  private boolean counted() {
    return ours && summary.containsKey(DELETED);
  }

  private long number(String key) {
    String value = summary.getOrDefault(key, "");
    return value.matches("[0-9]{1,18}") ? Long.parseLong(value) : 0;
  }
}
