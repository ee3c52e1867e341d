package io.junction.contract;

import org.jspecify.annotations.Nullable;

/**
 * A place in the SQL that a caller sent. Both numbers count from 1.
 *
 * @param line a line feed ends one
 * @param column in Unicode code points
 */
public record Position(int line, int column) {
  /** Null unless both are given. */
  public static @Nullable Position of(@Nullable Integer line, @Nullable Integer column) {
    return line == null || column == null ? null : new Position(line, column);
  }

  /** The same place in a longer text, in which this one's text begins at {@code start}. */
  public Position from(Position start) {
    return new Position(start.line + line - 1, line == 1 ? start.column + column - 1 : column);
  }

  /** Keeps a message that names a position true when that moves. */
  static String reworded(String message, @Nullable Position before, @Nullable Position after) {
    return before == null || after == null
        ? message
        : message.replaceFirst(" at " + before + "\\b", " at " + after);
  }

  @Override
  public String toString() {
    return "line " + line + ", column " + column;
  }
}
