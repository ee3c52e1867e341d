package io.junction.sql.facts;

import org.jspecify.annotations.Nullable;

/**
 * How to count the rows that a statement finds in its target.
 *
 * @param sql a query whose one row has the count and the day number of the engine's date; null
 *     unless the statement updates, deletes or overwrites
 * @param stability of the statement's condition; for a query, of all of it
 */
public record RowQuery(@Nullable String sql, Stability stability) {
  /** Whether two runs over the same snapshots find the same rows. The least stable comes last. */
  public enum Stability {
    ALWAYS,
    ON_ONE_DAY,
    NEVER
  }
}
