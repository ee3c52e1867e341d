package io.junction.lab;

/** One broken promise. */
public record Violation(Kind kind, String detail) {
  /** The ways in which ledger, index, catalog and files can disagree. */
  public enum Kind {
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
    MISSING_FILE
  }

  @Override
  public String toString() {
    return kind + ": " + detail;
  }
}
