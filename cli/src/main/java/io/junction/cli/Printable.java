package io.junction.cli;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import org.jline.utils.WCWidth;

/** Keeps users' text from being read as terminal commands. */
final class Printable {
  private Printable() {}

  /** The text on one line, with each control character spelled as in JSON. */
  static String line(String text) {
    if (text.codePoints().noneMatch(Printable::needsEscape)) {
      return text;
    }
    StringBuilder result = new StringBuilder();
    text.codePoints()
        .forEach(c -> result.append(needsEscape(c) ? escape(c) : Character.toString(c)));
    return result.toString();
  }

  /**
   * The text with its line breaks kept. Later lines are indented, so none looks like the command's
   * own.
   */
  static String block(String text, int indent) {
    return text.lines()
        .map(line -> line(line.replace('\t', ' ')))
        .collect(joining("\n" + " ".repeat(indent)));
  }

  /** The columns that printable text takes on a terminal. */
  static int width(String text) {
    return text.codePoints().map(c -> Math.max(0, WCWidth.wcwidth(c))).sum();
  }

  /** Controls, line separators, unpaired surrogates, and what reorders text on the screen. */
  private static boolean needsEscape(int c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069)
        || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE);
  }

  private static String escape(int c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> String.format(Locale.ROOT, "\\u%04X", c);
    };
  }
}
