package io.junction.contract;

import java.util.function.IntPredicate;

/** Keeps users' text within what PostgreSQL, Temporal and a terminal can hold. */
public final class Text {
  private Text() {}

  /** At most {@code limit} characters, ending in an ellipsis if any were cut. */
  public static String shorten(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(limit - 2)) ? limit - 2 : limit - 1;
    return text.substring(0, end) + "…";
  }

  /** Replaces NUL and unpaired surrogates, which PostgreSQL text cannot hold. */
  public static String storable(String text) {
    return replace(text, c -> c == 0 || Character.getType(c) == Character.SURROGATE, 0xFFFD);
  }

  /** Replaces control characters with spaces, so that the text cannot forge a line. */
  public static String oneLine(String text) {
    return replace(storable(text), Character::isISOControl, ' ');
  }

  private static String replace(String text, IntPredicate unwanted, int replacement) {
    StringBuilder result = new StringBuilder(text.length());
    text.codePoints().forEach(c -> result.appendCodePoint(unwanted.test(c) ? replacement : c));
    return result.toString();
  }
}
