package io.junction.sql.facts;

import org.jspecify.annotations.Nullable;

/**
 * What a SHOW lists of a schema.
 *
 * @param pattern that of its LIKE
 */
public record Listing(Kind kind, @Nullable String pattern) {
  public enum Kind {
    TABLES,
    VIEWS,
    TABLE_EXTENDED
  }
}
