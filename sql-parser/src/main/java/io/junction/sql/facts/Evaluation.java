package io.junction.sql.facts;

import java.util.List;

/** What comes of evaluating an INSERT of literal rows without the engine. */
public sealed interface Evaluation {
  /**
   * The rows that the engine would hand to the table's writer.
   *
   * <p>A value is null, a boxed primitive, a {@code BigDecimal}, a {@code String} or a {@code
   * byte[]}. A date is its days and a timestamp its microseconds since 1970. A row, a struct and an
   * array are lists, and a map is a list of {@code Map.Entry}.
   *
   * @param bytes about how much memory they take
   */
  record Rows(List<List<Object>> rows, long bytes) implements Evaluation {
    /** A short text can fill many columns with NULL, or with long defaults. */
    public static final long MAX_BYTES = 16 << 20;
  }

  /** Only the engine can tell: the statement fails, or is not known to be cheap. */
  record Declined(String reason) implements Evaluation {}
}
