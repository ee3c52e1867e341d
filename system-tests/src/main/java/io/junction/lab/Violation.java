package io.junction.lab;

import io.junction.contract.Coded;

/** One broken promise. */
public record Violation(Kind kind, String detail) {
  /** The ways in which clients, rows, ledger, index, catalog and files can disagree. */
  public enum Kind implements Coded {
    LOST_WRITE,
    /** A write that succeeded is missing from rows that other writes have updated. */
    LOST_UPDATE,
    DOUBLED_WRITE,
    /** Two writes that each add a row only if it is missing have both added it. */
    DOUBLED_ROW,
    /** Its client was told that it failed or was cancelled, and it is in the table. */
    DENIED_WRITE_LANDED,
    /** Some of its rows were written and others not. */
    TORN_WRITE,
    /** Some of its tables were written and others not. */
    HALF_TRANSACTION,
    /** A reader saw tables whose total no whole number of transactions explains. */
    WRONG_TOTAL,
    DEADLOCK,
    /** A table or a file of a transaction that did not commit. */
    LEFT_BEHIND,
    /** A row that its marks do not explain. */
    WRONG_ROW,
    UNREADABLE_TABLE,
    UNANSWERED,
    /** Sound SQL failed for good, though every fault passes. */
    NEEDLESS_FAILURE,
    /** The ledger does not say what a client was told. */
    WRONG_ANSWER,
    KEY_COMMITTED_TWICE,
    CLOSED_LATE,
    OPEN_ENTRY,
    /** A dataset that is still pending or creating. */
    HALF_MADE,
    PHANTOM,
    ORPHAN,
    /** Files in the workspace's directory that belong to no table. */
    STRAY_FILES,
    UNSIGNED_SNAPSHOT,
    /** The signature names no committed entry with that snapshot, table and principal. */
    WRONG_SIGNATURE,
    SIGNED_TWICE,
    /** A committed entry's snapshot is not in its table, and was not expired from it. */
    LOST_SNAPSHOT,
    MISSING_FILE,
    /** A snapshot that is in the metadata, or recorded as trimmed, does not read whole. */
    UNREADABLE_SNAPSHOT,
    COMPACTION_CHANGED_ROWS,
    /** A snapshot was forgotten within the retention. */
    EXPIRED_EARLY,
    KEPT_TOO_LONG,
    /** A file in a table's directory that neither its metadata nor a trimmed snapshot reaches. */
    UNREACHED_FILE,
    FAILED_BY_UPKEEP,
    UPKEEP_NEVER_RAN
  }

  @Override
  public String toString() {
    return kind + ": " + detail;
  }
}
