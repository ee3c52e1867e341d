package io.junction.contract;

/** The exact number of rows that a write changed. */
public record AffectedRows(long inserted, long updated, long deleted) {
  public static final AffectedRows NONE = new AffectedRows(0, 0, 0);

  public long total() {
    return inserted + updated + deleted;
  }
}
